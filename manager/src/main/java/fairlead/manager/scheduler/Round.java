package fairlead.manager.scheduler;

import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.kube.ObjectKey;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** One pass over the jobs that want an answer, in the order in which they may take quota and room. */
final class Round {
    /** What a round reads and changes. */
    interface Books {
        /** Whether the job still wants this answer: one with a reservation may have been evicted earlier in the round. */
        boolean isOpen(Applicant applicant);

        View viewFor(Applicant applicant);

        void admit(Applicant applicant, Claim.Holding holding, Optional<Fit> fit);

        void evict(Holder victim);

        void earmark(ObjectKey workload, Optional<Earmarks.Earmark> earmark);
    }

    /** Within one round quota and room only shrink, so a job like one that failed fails too. */
    private record Like(Claim.Need need, int priority) {}

    private final Books books;
    private final Earmarks earmarks;
    private final Instant now;
    private final List<Scheduler.Decision> decisions = new ArrayList<>();
    private final Map<Like, Plan.Wait> failed = new HashMap<>();
    private final Set<Like> unholdable = new HashSet<>();
    private final Map<String, Deque<Applicant>> lines = new TreeMap<>();
    private final Map<String, Turns.Head> heads = new TreeMap<>();

    /** The queues whose head was planned since the last change. */
    private final Set<String> fresh = new HashSet<>();

    private final Set<ObjectKey> stillWaiting = new HashSet<>();

    Round(Books books, Earmarks earmarks, Instant now) {
        this.books = books;
        this.earmarks = earmarks;
        this.now = now;
    }

    /** Takes jobs of queues that can admit, in their order. */
    List<Scheduler.Decision> run(List<Applicant> due, Map<String, QuotaQueue> queues, Holders holders, Rules rules) {
        for (Applicant job : due) {
            // These have had their turn: one holds its quota, and others are making way for the other.
            boolean goesFirst = job.reservation().isPresent()
                    || earmarks.of(job.key()).filter(Earmarks.Earmark::preempts).isPresent();
            if (goesFirst && books.isOpen(job) && !carryOut(job, plan(job))) {
                stillWaiting.add(job.key());
            }
            if (job.reservation().isEmpty() && (!goesFirst || stillWaiting.contains(job.key()))) {
                lines.computeIfAbsent(job.queue(), first -> new ArrayDeque<>()).add(job);
            }
        }
        lines.keySet().forEach(queue -> findHead(Objects.requireNonNull(queues.get(queue))));
        while (!heads.isEmpty()) {
            Turns.Head head = Turns.next(heads, holders.ledger(), rules);
            QuotaQueue queue =
                    Objects.requireNonNull(queues.get(head.applicant().queue()));
            if (fresh.contains(queue.name())) {
                moveOn(queue, carryOut(head.applicant(), head.plan()));
            }
            findHead(queue);
        }
        return decisions;
    }

    /** Answers those at the front of a queue that must wait, up to the first that has a way to start. */
    private void findHead(QuotaQueue queue) {
        heads.remove(queue.name());
        Deque<Applicant> line = lineOf(queue);
        while (!line.isEmpty()) {
            Applicant job = line.element();
            if (!stillWaiting.contains(job.key())) {
                Plan plan = plan(job);
                if (plan instanceof Plan.Viable viable) {
                    heads.put(queue.name(), new Turns.Head(job, viable));
                    fresh.add(queue.name());
                    return;
                }
                carryOut(job, plan);
            }
            moveOn(queue, false);
        }
    }

    private void moveOn(QuotaQueue queue, boolean started) {
        Deque<Applicant> line = lineOf(queue);
        Applicant head = line.remove();
        if (queue.strict() && !started) {
            Problem why = new Problem(
                    "PendingEvaluation",
                    "ClusterQueue %s is StrictFIFO, and Workload %s is ahead. The job's turn comes when that one starts."
                            .formatted(queue.name(), head.key()));
            line.stream().filter(job -> !stillWaiting.contains(job.key())).forEach(job -> {
                books.earmark(job.key(), Optional.empty());
                answer(job.key(), new Placement.Wait(why));
            });
            line.clear();
        }
    }

    private Plan plan(Applicant job) {
        Optional<Earmarks.Earmark> own = earmarks.of(job.key());
        boolean ordinary = own.isEmpty() && job.reservation().isEmpty();
        Plan.Wait known = ordinary ? failed.get(like(job)) : null;
        if (known != null) {
            return known;
        }
        View view = books.viewFor(job);
        Plan plan = Planner.plan(view, own.filter(Earmarks.Earmark::preempts));
        Optional<ObjectKey> starting = view.blocker();
        if (plan instanceof Plan.Start && starting.isPresent()) {
            String text =
                    "Jobs start one at a time, by waitForPodsReady.blockAdmission. The next starts when Workload %s is ready.";
            plan = new Plan.Wait(new Problem("WaitingForPodsReady", text.formatted(starting.get())), false);
        }
        if (ordinary && plan instanceof Plan.Wait wait) {
            failed.put(like(job), wait);
        }
        return plan;
    }

    /** Returns whether the job has got what it waited for. */
    private boolean carryOut(Applicant job, Plan plan) {
        if (plan instanceof Plan.Start start) {
            start(job, start);
        } else if (plan instanceof Plan.Preempt preempt) {
            preempt(job, preempt);
        } else if (plan instanceof Plan.Wait wait) {
            keepWaiting(job, wait);
        }
        return plan instanceof Plan.Start;
    }

    private void start(Applicant job, Plan.Start plan) {
        Map<String, Map<String, String>> domains = plan.fit().map(Fit::domains).orElse(Map.of());
        Admission admission = new Admission(
                job.queue(),
                plan.fit().map(Fit::cluster).orElse(""),
                plan.choice().charges().stream()
                        .map(charge -> charge.within(domains.getOrDefault(charge.podSet(), Map.of())))
                        .toList(),
                plan.awaitsChecks());
        Standing standing = job.reservation()
                .map(Claim.Holding::standing)
                .orElseGet(() -> new Standing("", job.rank(), now, Standing.State.STARTING, Map.of()));
        Claim.Holding holding =
                new Claim.Holding(admission, plan.fit().map(Fit::podSets).orElse(List.of()), standing);
        books.admit(job, holding, plan.fit());
        answer(job.key(), new Placement.Dispatch(holding));
        fresh.clear();
    }

    private void preempt(Applicant job, Plan.Preempt plan) {
        Set<String> awaited = new TreeSet<>();
        plan.awaited().forEach(key -> awaited.add("Workload " + key));
        for (Victim victim : plan.victims()) {
            books.evict(victim.holder());
            answer(victim.holder().key(), new Placement.Preempted(victim.why(job.key()), job.queue()));
            awaited.add("Workload " + victim.holder().key());
        }
        setEarmark(job, Optional.of(Earmarks.Earmark.of(job, plan.choice(), plan.fit(), true)));
        String where = plan.fit().map(fit -> " on cluster " + fit.cluster()).orElse("");
        String text = "The job starts%s once these have stopped: %s. What they free is kept for it.";
        answer(
                job.key(),
                new Placement.Wait(
                        new Problem("WaitingForPreemptedWorkloads", text.formatted(where, Text.few(awaited, ", ")))));
        fresh.clear();
    }

    private void keepWaiting(Applicant job, Plan.Wait plan) {
        Optional<Earmarks.Earmark> before = earmarks.of(job.key());
        if (before.filter(Earmarks.Earmark::preempts).isPresent() && isOnlyDelayed(job)) {
            answer(job.key(), waitWith(plan, " What its victims have freed is kept for it."));
            return;
        }
        Optional<Earmarks.Earmark> hold = Optional.empty();
        if (!plan.hopeless() && !now.isBefore(job.starvesAt()) && (before.isPresent() || unholdable.add(like(job)))) {
            hold = Starvation.hold(
                    books.viewFor(job), before.map(Earmarks.Earmark::cluster).orElse(""));
        }
        setEarmark(job, hold);
        String held = hold.map(earmark -> earmark.fit().isEmpty()
                        ? " It has waited long, so quota that comes free is held for it."
                        : " It has waited long, so room that comes free on cluster %s is held for it."
                                .formatted(earmark.cluster()))
                .orElse("");
        answer(job.key(), waitWith(plan, held));
    }

    /** Were a preemptor to lose what it has freed over a passing delay, it would have to evict again. */
    private boolean isOnlyDelayed(Applicant job) {
        View view = books.viewFor(job);
        return view.blocker().isPresent() || !view.clusters.complete();
    }

    private static Placement waitWith(Plan.Wait plan, String note) {
        return new Placement.Wait(new Problem(plan.why().reason(), plan.why().message() + note));
    }

    private void setEarmark(Applicant job, Optional<Earmarks.Earmark> earmark) {
        if (!earmark.equals(earmarks.of(job.key()))) {
            books.earmark(job.key(), earmark);
            fresh.clear();
        }
    }

    private void answer(ObjectKey workload, Placement placement) {
        decisions.add(new Scheduler.Decision(workload, placement));
    }

    private Deque<Applicant> lineOf(QuotaQueue queue) {
        return Objects.requireNonNull(lines.get(queue.name()));
    }

    private static Like like(Applicant job) {
        return new Like(job.need(), job.rank().priority());
    }
}
