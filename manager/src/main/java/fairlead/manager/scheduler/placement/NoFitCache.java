package fairlead.manager.scheduler.placement;

import fairlead.manager.scheduler.memo.Memo;
import fairlead.manager.scheduler.nodes.Gang;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.snapshot.CandidateClusters;
import fairlead.manager.scheduler.snapshot.ClusterSnapshot;
import fairlead.manager.scheduler.snapshot.FleetSnapshot;
import fairlead.manager.scheduler.snapshot.Snapshot;
import fairlead.manager.scheduler.workload.PendingWorkload;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Remembers which gangs have found no room, so that only a cluster that has changed is tried again. Nothing has to tell
 * it of changes: snapshots are immutable, so it finds them by comparing each snapshot's parts with the last one's.
 */
final class NoFitCache {
    private static final int MAX_SHARED = 16_384;

    /** Which nodes a gang was tried on. */
    enum Outlook {
        NOW,
        ONCE_LEAVING_HAVE_GONE,
        ONCE_DRAINED
    }

    private record Question(Gang gang, Outlook outlook, Set<Integer> clusters, boolean lastResort) {}

    private final Memo<Question, Refusal> shared = new Memo<>(MAX_SHARED);
    private Snapshot snapshot = new Snapshot(SchedulerConfig.DEFAULT);

    /** Counts the changes seen. */
    private long clock = 1;

    /** By the cluster's index, the time on that clock of its last change. */
    private long[] changedAt = new long[0];

    private boolean[] hasHold = new boolean[0];

    /** The answers that follow are for this snapshot. */
    void follow(Snapshot latest) {
        FleetSnapshot before = snapshot.fleet();
        FleetSnapshot after = latest.fleet();
        boolean hasSameNominations = snapshot.nominations().equals(latest.nominations());
        if (!after.equals(before) || !hasSameNominations) {
            changedAt = Arrays.copyOf(changedAt, after.size());
            hasHold = Arrays.copyOf(hasHold, after.size());
            for (int i = 0; i < after.size(); i++) {
                String name = after.cluster(i).name();
                if (i >= before.size()
                        || !after.cluster(i).equals(before.cluster(i))
                        || !(hasSameNominations
                                || latest.nominations()
                                        .on(name)
                                        .equals(snapshot.nominations().on(name)))) {
                    changedAt[i] = ++clock;
                    hasHold[i] = latest.nominations().on(name).hold().isPresent();
                }
            }
        }
        snapshot = latest;
    }

    /** The record that all workloads with this gang and these clusters share. */
    Refusal shared(Gang gang, Outlook outlook, CandidateClusters candidates) {
        return shared.get(
                new Question(gang, outlook, Set.copyOf(candidates.open()), candidates.lastResort()),
                same -> unshared(candidates));
    }

    Refusal unshared(CandidateClusters candidates) {
        return new Refusal(candidates.open());
    }

    /** When, and for which workload, one question was last answered with no on all of some clusters. */
    final class Refusal {
        private final int[] clusters;
        private @Nullable PendingWorkload refused;
        private long refusedAt;

        private Refusal(List<Integer> clusters) {
            this.clusters = clusters.stream().mapToInt(index -> index).toArray();
        }

        /** Whether the answer is no without a look at any cluster. A workload further back has more holds to respect. */
        boolean stands(PendingWorkload workload) {
            return refusedAt == clock && refused != null && workload.compareTo(refused) >= 0;
        }

        /** Asks only of the clusters on which the answer may have changed. */
        boolean anyFits(PendingWorkload workload, Predicate<ClusterSnapshot> fits) {
            boolean isAhead = refused != null && workload.compareTo(refused) < 0;
            for (int index : clusters) {
                if ((changedAt[index] > refusedAt || (isAhead && hasHold[index]))
                        && fits.test(snapshot.fleet().cluster(index))) {
                    return true;
                }
            }
            refused = workload;
            refusedAt = clock;
            return false;
        }
    }
}
