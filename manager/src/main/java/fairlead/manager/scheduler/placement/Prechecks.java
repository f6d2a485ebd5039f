package fairlead.manager.scheduler.placement;

import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.queue.EquivalenceClass;
import fairlead.manager.scheduler.queue.PendingQueues;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.quota.Usage;
import fairlead.manager.scheduler.snapshot.Loans;
import fairlead.manager.scheduler.snapshot.Snapshot;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.PendingWorkload;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The {@link FeasibilityPrecheck}s, kept from cycle to cycle. It is only a cache: with an empty one, a cycle admits the
 * same workloads. Only one cycle may use it at a time.
 */
public final class Prechecks {
    /** Unused prechecks are swept out once the cache is this much larger than twice the classes that wait. */
    private static final int SLACK = 1024;

    /** {@code draining} has the clusters that take these workloads only because they end in time. */
    private record Key(Claim.Requirements requirements, Set<String> draining) {}

    private final NoFitCache noFit = new NoFitCache();

    private final Map<Key, FeasibilityPrecheck> byRequirements = new HashMap<>();

    /** A shortcut to the same prechecks, since comparing requirements takes longer than most prechecks do. */
    private final IdentityHashMap<EquivalenceClass, FeasibilityPrecheck> byClass = new IdentityHashMap<>();

    private Snapshot snapshot = new Snapshot(SchedulerConfig.DEFAULT);

    /** Starts a walk along one queue of this snapshot. It ends any earlier walk. */
    public Walk walk(Snapshot latest) {
        if (!latest.equals(snapshot)) {
            forgetWhatIsOutdatedBy(latest);
            noFit.follow(latest);
            snapshot = latest;
        }
        return new Walk();
    }

    private void forgetWhatIsOutdatedBy(Snapshot latest) {
        if (!latest.hasShapeOf(snapshot)) {
            Set<String> reshaped = latest.fleet().reshapedSince(snapshot.fleet());
            Set<String> unaffected = latest.queues().values().stream()
                    .filter(queue -> latest.hasSameQueueAs(snapshot, queue.name())
                            && Collections.disjoint(reshaped, queue.checks().clusters()))
                    .map(ClusterQueueInfo::name)
                    .collect(Collectors.toSet());
            byRequirements
                    .keySet()
                    .removeIf(key -> !unaffected.contains(key.requirements().clusterQueue()));
            byClass.clear();
        }
        if (!latest.reviews().equals(snapshot.reviews())) {
            byRequirements.values().removeIf(precheck -> precheck.isOutdatedBy(latest.reviews()));
            byClass.values().removeIf(precheck -> precheck.isOutdatedBy(latest.reviews()));
        }
        if (Math.max(byRequirements.size(), byClass.size())
                > 2 * latest.pending().classCount() + SLACK) {
            Set<Claim.Requirements> waiting = latest.pending().requirements();
            byRequirements.keySet().removeIf(key -> !waiting.contains(key.requirements()));
            byClass.clear();
        }
    }

    /** A workload that may be able to start, or for which something may be held. */
    public static final class Passed {
        private final PendingQueues.Entry entry;
        private final FeasibilityPrecheck precheck;
        private final Headroom headroom;
        private final boolean mayFindVictims;
        private final boolean mayStart;

        private Passed(
                PendingQueues.Entry entry,
                FeasibilityPrecheck precheck,
                Headroom headroom,
                boolean mayFindVictims,
                boolean mayStart) {
            this.entry = entry;
            this.precheck = precheck;
            this.headroom = headroom;
            this.mayFindVictims = mayFindVictims;
            this.mayStart = mayStart;
        }

        /** False if a plan would only say that the workload must wait. */
        public boolean mayStart() {
            return mayStart;
        }

        public Plan plan() {
            WorkloadView view = precheck.viewFor(entry.workload(), headroom.snapshot());
            Plan plan = new Planner(view, mayFindVictims, precheck.knownAssignments()).plan();
            if (plan instanceof Plan.Wait wait && wait.hopeless()) {
                precheck.giveUp();
            }
            return plan;
        }

        /** What {@link #plan} is likely to find, if that can be told without choosing nodes. */
        public Optional<Estimate> estimate() {
            if (entry.equivalenceClass().isNominated()) {
                return Optional.empty();
            }
            if (mayFindVictims && !headroom.snapshot().config().sharesFairly()) {
                // A search for victims is too costly to make twice. At best the workload need not borrow after it.
                return Optional.of(new Estimate(Usage.NONE, 0));
            }
            return precheck.likelyAssignment(entry.workload(), headroom)
                    .map(assignment -> new Estimate(assignment.usage(), headroom.borrowingFor(assignment)));
        }
    }

    /** All that the order of admission needs to know of a plan. */
    public record Estimate(Usage usage, int borrowing) {}

    /** Workloads of one class get the same plan unless their time limits open other clusters or other holds to them. */
    private record Tried(EquivalenceClass of, FeasibilityPrecheck precheck, Headroom headroom) {}

    /** Takes the first workloads of a queue's classes, in their order. */
    public final class Walk {
        /** By the holds that a workload may backfill. */
        private final Map<BitSet, Headroom> byLoans = new HashMap<>();

        /** The walk has gone on, so each of these has failed to start. */
        private final Set<Tried> tried = new HashSet<>();

        private final boolean anyLends = !snapshot.nominations().lending().isEmpty();
        private @Nullable Headroom last;

        /** Once the queue's hold is ahead of one workload, it is ahead of the rest. */
        private boolean mayHoldInQueue = true;

        private Walk() {}

        /** Empty if it is plain that the workload must wait, and that nothing can be held for it. */
        public Optional<Passed> check(PendingQueues.Entry entry) {
            PendingWorkload workload = entry.workload();
            EquivalenceClass equivalenceClass = entry.equivalenceClass();
            FeasibilityPrecheck precheck = byClass.get(equivalenceClass);
            Set<String> draining = snapshot.drainingAfter(workload);
            if (precheck == null || !precheck.draining().equals(draining)) {
                precheck = byRequirements.computeIfAbsent(
                        new Key(workload.requirements(), draining),
                        first -> new FeasibilityPrecheck(Planner.viewFor(snapshot, workload), noFit));
                byClass.put(equivalenceClass, precheck);
            }
            Headroom headroom = headroomFor(workload, precheck);
            boolean isLikeAnEarlier = workload.timeLimit().toRun().isPresent()
                    && !tried.add(new Tried(equivalenceClass, precheck, headroom));
            if (isLikeAnEarlier || (precheck.isHopeless() && !equivalenceClass.isNominated())) {
                return Optional.empty();
            }
            mayHoldInQueue = mayHoldInQueue && headroom.mayHoldInQueue(workload);
            boolean mayFindVictims = precheck.mayFindVictims(workload, headroom);
            boolean mayStart = mayFindVictims
                    || (equivalenceClass.isNominated() && snapshot.hasHadItsTurn(workload))
                    || precheck.mayStart(workload, headroom);
            // A hold is renewed in every cycle, since it moves to the nodes that are nearest to being free.
            return mayStart
                            || equivalenceClass.isNominated()
                            || snapshot.queue(workload.queue()).holdsQuotaForItsHead()
                            || (mayHoldInQueue && equivalenceClass.isStarving() && precheck.mayHold(workload, headroom))
                            || precheck.mayAwaitYoungVictims(workload, headroom)
                    ? Optional.of(new Passed(entry, precheck, headroom, mayFindVictims, mayStart))
                    : Optional.empty();
        }

        private Headroom headroomFor(PendingWorkload workload, FeasibilityPrecheck precheck) {
            if (last == null || anyLends) {
                last = byLoans.computeIfAbsent(
                        new Loans(snapshot, workload).usable(),
                        first -> new Headroom(precheck.viewFor(workload, snapshot)));
            }
            return last;
        }
    }
}
