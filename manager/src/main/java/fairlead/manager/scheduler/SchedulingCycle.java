package fairlead.manager.scheduler;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.explain.WaitReasons;
import fairlead.manager.scheduler.nodes.Fit;
import fairlead.manager.scheduler.placement.FeasibilityPrecheck;
import fairlead.manager.scheduler.placement.Headroom;
import fairlead.manager.scheduler.placement.NoFitCache;
import fairlead.manager.scheduler.placement.Plan;
import fairlead.manager.scheduler.placement.StarvationGuard;
import fairlead.manager.scheduler.preemption.Victim;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.queue.EquivalenceClass;
import fairlead.manager.scheduler.queue.PendingQueues;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.snapshot.Nominations;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import fairlead.manager.scheduler.workload.AdmittedWorkloads;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.FlavorAssignment;
import fairlead.manager.scheduler.workload.Occupancy;
import fairlead.manager.scheduler.workload.PendingWorkload;
import fairlead.manager.scheduler.workload.Placement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One pass over the waiting jobs, in the order in which they may take quota and room. Of each group of {@link EquivalenceClass} it
 * sees only the first, and plans only for those whose {@link FeasibilityPrecheck} are open. */
final class SchedulingCycle {
    /** What a round reads and changes. */
    interface Books {
        /** Whether the job still wants this answer: one with a reservation may have been evicted earlier in the round. */
        boolean isOpen(PendingWorkload applicant);

        WorkloadView viewFor(PendingWorkload applicant, boolean seeksVictims);

        Plan plan(WorkloadView view);

        void admit(PendingWorkload applicant, Claim.Reserved holding, Optional<Fit> fit);

        void evict(AdmittedWorkload victim);

        void earmark(ObjectKey workload, Optional<Nominations.Nomination> earmark);
    }

    /** Below so many running jobs in a tree of queues, a search for victims is too quick to be worth putting off. */
    private static final int MANY_HOLDERS = 500;

    /** A search that has found no victims is not repeated for this long, for each job that it had to look at. */
    private static final Duration REST_PER_HOLDER = Duration.ofMillis(2);

    /** Where the room is taken by other people's pods, nothing can be held. A long line finds that out only so often. */
    private static final Duration REST_FROM_HOLDING = Duration.ofSeconds(10);

    private static final int MANY_GROUPS = 32;

    /**
     * The manager hears nothing during a round, and on a large fleet each search for victims takes long. Evicting is a
     * change, so another round follows and goes on in the same order.
     */
    static final int MAX_PREEMPTORS = 16;

    private final Books books;
    private final PendingQueues lines;
    private final Nominations earmarks;
    private final NoFitCache vacancies;
    private final Instant now;
    private final List<Scheduler.Decision> decisions = new ArrayList<>();
    /** By queue, the last job that has had its turn. */
    private final Map<String, PendingWorkload> passed = new HashMap<>();

    private final Map<String, AdmissionOrder.Head> heads = new TreeMap<>();
    /** The queues whose head was planned since the last change. */
    private final Set<String> fresh = new HashSet<>();

    private final Set<ObjectKey> stillWaiting = new HashSet<>();
    private Instant nextLook = Instant.MAX;
    private int preemptors;

    SchedulingCycle(Books books, PendingQueues lines, Nominations earmarks, NoFitCache vacancies, Instant now) {
        this.books = books;
        this.lines = lines;
        this.earmarks = earmarks;
        this.vacancies = vacancies;
        this.now = now;
    }

    /** Those that go first have had their turn: one holds its quota, and others are making way for the other. */
    List<Scheduler.Decision> run(
            List<PendingWorkload> first,
            Map<String, ClusterQueueInfo> queues,
            AdmittedWorkloads holders,
            SchedulerConfig rules) {
        for (PendingWorkload job : first) {
            if (books.isOpen(job)) {
                Plan plan = books.plan(books.viewFor(job, true));
                if (!carryOut(job, plan)) {
                    stillWaiting.add(job.key());
                    if (now.isBefore(job.starvesAt())) {
                        lookAgainAt(job.starvesAt());
                    }
                }
                if (plan instanceof Plan.Wait wait) {
                    answer(job.key(), new Placement.Wait(WaitReasons.of(wait, earmarks.of(job.key()))));
                }
            }
        }
        lines.queues().stream()
                .filter(queues::containsKey)
                .forEach(queue -> findHead(Objects.requireNonNull(queues.get(queue)), false));
        while (!heads.isEmpty()) {
            AdmissionOrder.Head head = AdmissionOrder.next(heads, holders.ledger(), rules);
            ClusterQueueInfo queue =
                    Objects.requireNonNull(queues.get(head.applicant().queue()));
            heads.remove(queue.name());
            if (!fresh.contains(queue.name())) {
                findHead(queue, false);
            } else if (preemptors >= MAX_PREEMPTORS && evicts(head.plan())) {
                // Its relatives wait with it, or they would take the quota that it counts on, only to be evicted.
                holders.ledger().queue(queue.name()).root().queues().forEach(relative -> heads.remove(relative.name()));
            } else if (moveOn(queue, head.applicant(), carryOut(head.applicant(), head.plan()))) {
                // Others are likely to go first and outdate a plan, so a guess is enough to give the queue its turn.
                findHead(queue, !heads.isEmpty());
            }
        }
        return decisions;
    }

    /** When a search that was put off is due. */
    Instant nextLook() {
        return nextLook;
    }

    /** Passes over those at the front of a queue that must wait, up to the first that has a way to start. */
    private void findHead(ClusterQueueInfo queue, boolean mayGuess) {
        lines.followEarmarks();
        PendingWorkload last = passed.get(queue.name());
        NavigableMap<PendingWorkload, EquivalenceClass> line = lines.of(queue.name());
        Search search = new Search(queue, mayGuess);
        for (Map.Entry<PendingWorkload, EquivalenceClass> front :
                (last == null ? line : line.tailMap(last, false)).entrySet()) {
            PendingWorkload job = front.getKey();
            Plan plan = !stillWaiting.isEmpty() && stillWaiting.contains(job.key())
                    ? null
                    : search.planFor(job, front.getValue());
            if (plan instanceof Plan.Viable viable) {
                heads.put(queue.name(), new AdmissionOrder.Head(job, viable));
                if (!search.hasGuessed) {
                    fresh.add(queue.name());
                }
                return;
            }
            if (plan instanceof Plan.Wait wait) {
                keepWaiting(job, wait);
                search.forget();
                if (line.size() >= MANY_GROUPS && front.getValue().likeness.starving() && search.isUnheld(job)) {
                    front.getValue().holdsAgainAt = now.plus(REST_FROM_HOLDING);
                    lookAgainAt(front.getValue().holdsAgainAt);
                }
            }
            if (!moveOn(queue, job, false)) {
                return;
            }
        }
    }

    /** Returns whether those behind the job have a turn. */
    private boolean moveOn(ClusterQueueInfo queue, PendingWorkload job, boolean started) {
        passed.put(queue.name(), job);
        if (started || !queue.strictFifo()) {
            return true;
        }
        List.copyOf(earmarks.all().keySet()).stream()
                .filter(key -> !stillWaiting.contains(key))
                .flatMap(key -> lines.job(key).stream())
                .filter(other -> other.queue().equals(queue.name()) && other.compareTo(job) > 0)
                .forEach(behind -> books.earmark(behind.key(), Optional.empty()));
        return false;
    }

    /** A walk along one queue, while nothing changes. */
    private final class Search {
        private final ClusterQueueInfo queue;
        private final boolean mayGuess;
        private boolean hasGuessed;
        private @Nullable Headroom headroom;
        private @Nullable Boolean isHeld;

        Search(ClusterQueueInfo queue, boolean mayGuess) {
            this.mayGuess = mayGuess;
            this.queue = queue;
        }

        void forget() {
            headroom = null;
            isHeld = null;
        }

        /** Null if it is plain that the job must wait, and that nothing can be held for it. */
        @Nullable
        Plan planFor(PendingWorkload job, EquivalenceClass peers) {
            boolean rests = now.isBefore(peers.restsUntil);
            if (peers.likeness.loner().isPresent()) {
                return plan(books.viewFor(job, !rests), peers);
            }
            WorkloadView view = null;
            if (peers.prospects == null || headroom == null) {
                view = books.viewFor(job, !rests);
                headroom = headroom == null ? new Headroom(view) : headroom;
                peers.prospects = peers.prospects == null ? new FeasibilityPrecheck(view, vacancies) : peers.prospects;
            }
            FeasibilityPrecheck prospects = peers.prospects;
            if (prospects.isHopeless()) {
                return null;
            }
            boolean mayFindVictims = prospects.mayFindVictims(job, headroom);
            if (mayFindVictims && rests) {
                lookAgainAt(peers.restsUntil);
            }
            if (!(mayFindVictims && !rests) && !prospects.mayStart(job, headroom) && !mayHold(job, peers)) {
                return null;
            }
            Optional<FlavorAssignment> guess = mayGuess ? prospects.likelyChoice(job, headroom) : Optional.empty();
            if (guess.isPresent()) {
                hasGuessed = true;
                return new Plan.Start(guess.get(), Optional.empty(), headroom.borrowingFor(guess.get()), false);
            }
            view = view != null ? view : books.viewFor(job, !rests);
            view.choices = prospects.choices;
            return plan(view, peers);
        }

        private Plan plan(WorkloadView view, EquivalenceClass peers) {
            Plan plan = books.plan(view);
            if (plan instanceof Plan.Wait wait && wait.hopeless() && peers.prospects != null) {
                peers.prospects.giveUp();
            } else if (plan instanceof Plan.Wait && view.mayPreempt() && !view.seeksVictims) {
                lookAgainAt(peers.restsUntil);
            } else if (plan instanceof Plan.Wait && view.mayPreempt()) {
                int running = view.account
                        .root()
                        .queues()
                        .mapToInt(relative -> view.holders.in(relative.name()).size())
                        .sum();
                boolean searchedLong = running >= MANY_HOLDERS
                        && view.shortlist.complete()
                        && new Headroom(view)
                                .hasVictimsFor(view.applicant.rank().priority());
                peers.restsUntil = searchedLong ? now.plus(REST_PER_HOLDER.multipliedBy(running)) : Instant.MIN;
            }
            return plan;
        }

        private boolean mayHold(PendingWorkload job, EquivalenceClass peers) {
            if (!peers.likeness.starving() || !isUnheld(job)) {
                return false;
            }
            if (now.isBefore(peers.holdsAgainAt)) {
                lookAgainAt(peers.holdsAgainAt);
                return false;
            }
            return true;
        }

        /** One job holds in a queue, so none can behind one that does. */
        boolean isUnheld(PendingWorkload job) {
            if (isHeld == null) {
                isHeld = queue.isHubLocal()
                        || earmarks.all().values().stream()
                                .anyMatch(earmark -> !earmark.preempts()
                                        && earmark.queue().equals(queue.name())
                                        && earmark.binds(job));
            }
            return !isHeld;
        }
    }

    private void lookAgainAt(Instant time) {
        nextLook = time.isBefore(nextLook) ? time : nextLook;
    }

    /** Returns whether the job has got what it waited for. */
    private boolean carryOut(PendingWorkload job, Plan plan) {
        if (plan instanceof Plan.Start start) {
            start(job, start);
        } else if (plan instanceof Plan.Preempt preempt) {
            preempt(job, preempt);
        } else if (plan instanceof Plan.Wait wait) {
            keepWaiting(job, wait);
        }
        return plan instanceof Plan.Start;
    }

    private void start(PendingWorkload job, Plan.Start plan) {
        Map<String, Map<String, String>> domains = plan.fit().map(Fit::domains).orElse(Map.of());
        Admission admission = new Admission(
                job.queue(),
                plan.fit().map(Fit::cluster).orElse(""),
                plan.choice().charges().stream()
                        .map(charge -> charge.within(domains.getOrDefault(charge.podSet(), Map.of())))
                        .toList(),
                plan.awaitsChecks());
        Occupancy standing = job.reservation()
                .map(Claim.Reserved::occupancy)
                .orElseGet(() -> new Occupancy("", job.rank(), now, Occupancy.State.STARTING, Map.of()));
        Claim.Reserved holding =
                new Claim.Reserved(admission, plan.fit().map(Fit::podSets).orElse(List.of()), standing);
        answer(job.key(), new Placement.Dispatch(holding, hasEvicted(job)));
        books.admit(job, holding, plan.fit());
        fresh.clear();
    }

    private void preempt(PendingWorkload job, Plan.Preempt plan) {
        preemptors += evicts(plan) ? 1 : 0;
        for (Victim victim : plan.victims()) {
            books.evict(victim.holder());
            answer(victim.holder().key(), new Placement.Preempted(victim.why(job.key()), job.key(), job.queue()));
        }
        setEarmark(job, Optional.of(Nominations.Nomination.forPreemptor(job, plan, evicts(plan) || hasEvicted(job))));
        answer(job.key(), new Placement.Wait(WaitReasons.forVictims(plan, job.key())));
        fresh.clear();
    }

    private boolean hasEvicted(PendingWorkload job) {
        return earmarks.of(job.key()).filter(Nominations.Nomination::hasEvicted).isPresent();
    }

    private static boolean evicts(Plan plan) {
        return plan instanceof Plan.Preempt preempt && !preempt.victims().isEmpty();
    }

    private void keepWaiting(PendingWorkload job, Plan.Wait plan) {
        Optional<Nominations.Nomination> before = earmarks.of(job.key());
        if (before.filter(Nominations.Nomination::preempts).isPresent() && isOnlyDelayed(job)) {
            return;
        }
        setEarmark(
                job,
                plan.hopeless() || now.isBefore(job.starvesAt())
                        ? Optional.empty()
                        : StarvationGuard.hold(
                                books.viewFor(job, false),
                                before.map(Nominations.Nomination::cluster).orElse("")));
    }

    /** Were a preemptor to lose what it has freed over a passing delay, it would have to evict again. */
    private boolean isOnlyDelayed(PendingWorkload job) {
        WorkloadView view = books.viewFor(job, false);
        return view.blocker().isPresent() || !view.shortlist.complete();
    }

    private void setEarmark(PendingWorkload job, Optional<Nominations.Nomination> earmark) {
        if (!earmark.equals(earmarks.of(job.key()))) {
            books.earmark(job.key(), earmark);
            fresh.clear();
        }
    }

    private void answer(ObjectKey workload, Placement placement) {
        decisions.add(new Scheduler.Decision(workload, placement));
    }
}
