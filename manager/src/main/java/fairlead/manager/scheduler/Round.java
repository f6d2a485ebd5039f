package fairlead.manager.scheduler;

import fairlead.api.kube.ObjectKey;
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

/** One pass over the waiting jobs, in the order in which they may take quota and room. Of each group of {@link Peers} it
 * sees only the first, and plans only for those whose {@link Prospects} are open. */
final class Round {
    /** What a round reads and changes. */
    interface Books {
        /** Whether the job still wants this answer: one with a reservation may have been evicted earlier in the round. */
        boolean isOpen(Applicant applicant);

        View viewFor(Applicant applicant, boolean seeksVictims);

        Plan plan(View view);

        void admit(Applicant applicant, Claim.Holding holding, Optional<Fit> fit);

        void evict(Holder victim);

        void earmark(ObjectKey workload, Optional<Earmarks.Earmark> earmark);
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
    private final Lines lines;
    private final Earmarks earmarks;
    private final Vacancies vacancies;
    private final Instant now;
    private final List<Scheduler.Decision> decisions = new ArrayList<>();
    /** By queue, the last job that has had its turn. */
    private final Map<String, Applicant> passed = new HashMap<>();

    private final Map<String, Turns.Head> heads = new TreeMap<>();
    /** The queues whose head was planned since the last change. */
    private final Set<String> fresh = new HashSet<>();

    private final Set<ObjectKey> stillWaiting = new HashSet<>();
    private Instant nextLook = Instant.MAX;
    private int preemptors;

    Round(Books books, Lines lines, Earmarks earmarks, Vacancies vacancies, Instant now) {
        this.books = books;
        this.lines = lines;
        this.earmarks = earmarks;
        this.vacancies = vacancies;
        this.now = now;
    }

    /** Those that go first have had their turn: one holds its quota, and others are making way for the other. */
    List<Scheduler.Decision> run(List<Applicant> first, Map<String, QuotaQueue> queues, Holders holders, Rules rules) {
        for (Applicant job : first) {
            if (books.isOpen(job)) {
                Plan plan = books.plan(books.viewFor(job, true));
                if (!carryOut(job, plan)) {
                    stillWaiting.add(job.key());
                    if (now.isBefore(job.starvesAt())) {
                        lookAgainAt(job.starvesAt());
                    }
                }
                if (plan instanceof Plan.Wait wait) {
                    answer(job.key(), new Placement.Wait(Waits.of(wait, earmarks.of(job.key()))));
                }
            }
        }
        lines.queues().stream()
                .filter(queues::containsKey)
                .forEach(queue -> findHead(Objects.requireNonNull(queues.get(queue)), false));
        while (!heads.isEmpty()) {
            Turns.Head head = Turns.next(heads, holders.ledger(), rules);
            QuotaQueue queue =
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
    private void findHead(QuotaQueue queue, boolean mayGuess) {
        lines.followEarmarks();
        Applicant last = passed.get(queue.name());
        NavigableMap<Applicant, Peers> line = lines.of(queue.name());
        Search search = new Search(queue, mayGuess);
        for (Map.Entry<Applicant, Peers> front : (last == null ? line : line.tailMap(last, false)).entrySet()) {
            Applicant job = front.getKey();
            Plan plan = !stillWaiting.isEmpty() && stillWaiting.contains(job.key())
                    ? null
                    : search.planFor(job, front.getValue());
            if (plan instanceof Plan.Viable viable) {
                heads.put(queue.name(), new Turns.Head(job, viable));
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
    private boolean moveOn(QuotaQueue queue, Applicant job, boolean started) {
        passed.put(queue.name(), job);
        if (started || !queue.strict()) {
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
        private final QuotaQueue queue;
        private final boolean mayGuess;
        private boolean hasGuessed;
        private @Nullable Headroom headroom;
        private @Nullable Boolean isHeld;

        Search(QuotaQueue queue, boolean mayGuess) {
            this.mayGuess = mayGuess;
            this.queue = queue;
        }

        void forget() {
            headroom = null;
            isHeld = null;
        }

        /** Null if it is plain that the job must wait, and that nothing can be held for it. */
        @Nullable
        Plan planFor(Applicant job, Peers peers) {
            boolean rests = now.isBefore(peers.restsUntil);
            if (peers.likeness.loner().isPresent()) {
                return plan(books.viewFor(job, !rests), peers);
            }
            View view = null;
            if (peers.prospects == null || headroom == null) {
                view = books.viewFor(job, !rests);
                headroom = headroom == null ? new Headroom(view) : headroom;
                peers.prospects = peers.prospects == null ? new Prospects(view, vacancies) : peers.prospects;
            }
            Prospects prospects = peers.prospects;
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
            Optional<Choice> guess = mayGuess ? prospects.likelyChoice(job, headroom) : Optional.empty();
            if (guess.isPresent()) {
                hasGuessed = true;
                return new Plan.Start(guess.get(), Optional.empty(), headroom.borrowingFor(guess.get()), false);
            }
            view = view != null ? view : books.viewFor(job, !rests);
            view.choices = prospects.choices;
            return plan(view, peers);
        }

        private Plan plan(View view, Peers peers) {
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

        private boolean mayHold(Applicant job, Peers peers) {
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
        boolean isUnheld(Applicant job) {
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
        answer(job.key(), new Placement.Dispatch(holding, hasEvicted(job)));
        books.admit(job, holding, plan.fit());
        fresh.clear();
    }

    private void preempt(Applicant job, Plan.Preempt plan) {
        preemptors += evicts(plan) ? 1 : 0;
        for (Victim victim : plan.victims()) {
            books.evict(victim.holder());
            answer(victim.holder().key(), new Placement.Preempted(victim.why(job.key()), job.key(), job.queue()));
        }
        setEarmark(job, Optional.of(Earmarks.Earmark.forPreemptor(job, plan, evicts(plan) || hasEvicted(job))));
        answer(job.key(), new Placement.Wait(Waits.forVictims(plan, job.key())));
        fresh.clear();
    }

    private boolean hasEvicted(Applicant job) {
        return earmarks.of(job.key()).filter(Earmarks.Earmark::hasEvicted).isPresent();
    }

    private static boolean evicts(Plan plan) {
        return plan instanceof Plan.Preempt preempt && !preempt.victims().isEmpty();
    }

    private void keepWaiting(Applicant job, Plan.Wait plan) {
        Optional<Earmarks.Earmark> before = earmarks.of(job.key());
        if (before.filter(Earmarks.Earmark::preempts).isPresent() && isOnlyDelayed(job)) {
            return;
        }
        setEarmark(
                job,
                plan.hopeless() || now.isBefore(job.starvesAt())
                        ? Optional.empty()
                        : Starvation.hold(
                                books.viewFor(job, false),
                                before.map(Earmarks.Earmark::cluster).orElse("")));
    }

    /** Were a preemptor to lose what it has freed over a passing delay, it would have to evict again. */
    private boolean isOnlyDelayed(Applicant job) {
        View view = books.viewFor(job, false);
        return view.blocker().isPresent() || !view.shortlist.complete();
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
}
