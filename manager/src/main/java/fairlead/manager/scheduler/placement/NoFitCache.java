package fairlead.manager.scheduler.placement;

import fairlead.manager.scheduler.memo.Memo;
import fairlead.manager.scheduler.nodes.Gang;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.snapshot.CandidateClusters;
import fairlead.manager.scheduler.snapshot.ClusterSnapshot;
import fairlead.manager.scheduler.snapshot.FleetSnapshot;
import fairlead.manager.scheduler.snapshot.Nomination;
import fairlead.manager.scheduler.snapshot.Nominations;
import fairlead.manager.scheduler.snapshot.Snapshot;
import fairlead.manager.scheduler.workload.PendingWorkload;
import fairlead.manager.scheduler.workload.Rank;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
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

    private record Question(Gang gang, Outlook outlook, BitSet clusters, boolean lastResort) {}

    private final Memo<Question, Refusal> shared = new Memo<>(MAX_SHARED);
    private Snapshot snapshot = new Snapshot(SchedulerConfig.DEFAULT);

    /** Counts the changes seen. */
    private long clock = 1;

    /** By the cluster's index, the time on that clock of its last change. */
    private long[] changedAt = new long[0];

    private boolean[] hasHold = new boolean[0];

    /** Of the workloads that hold anything, the one that is furthest back. */
    private Optional<Rank> lastHolder = Optional.empty();

    /** The answers that follow are for this snapshot. */
    void follow(Snapshot latest) {
        FleetSnapshot before = snapshot.fleet();
        FleetSnapshot after = latest.fleet();
        boolean hasSameNominations = snapshot.nominations().equals(latest.nominations());
        if (!after.equals(before) || !hasSameNominations) {
            changedAt = Arrays.copyOf(changedAt, after.size());
            hasHold = Arrays.copyOf(hasHold, after.size());
            for (int i = 0; i < after.size(); i++) {
                boolean isSame = i < before.size() && after.cluster(i).equals(before.cluster(i));
                if (!isSame || !hasSameNominations) {
                    String name = after.cluster(i).name();
                    Nominations.Group nominated = latest.nominations().on(name);
                    if (!isSame || !nominated.equals(snapshot.nominations().on(name))) {
                        changedAt[i] = ++clock;
                        hasHold[i] = nominated.hold().isPresent();
                    }
                }
            }
        }
        if (!hasSameNominations) {
            lastHolder = latest.nominations().all().stream()
                    .filter(Nomination::isHold)
                    .map(hold -> hold.workload().rank())
                    .max(Comparator.naturalOrder());
        }
        snapshot = latest;
    }

    /** The record that all workloads with this gang and these clusters share. */
    Refusal shared(Gang gang, Outlook outlook, CandidateClusters candidates) {
        BitSet open = new BitSet();
        candidates.open().forEach(open::set);
        return shared.get(new Question(gang, outlook, open, candidates.lastResort()), same -> unshared(candidates));
    }

    Refusal unshared(CandidateClusters candidates) {
        return new Refusal(candidates.open());
    }

    /** When, and for which workload, one question was last answered with no on all of some clusters. */
    final class Refusal {
        private final List<Integer> clusters;
        private @Nullable PendingWorkload refused;
        private long refusedAt;

        /** The last yes: for whom, when, and at which place among the clusters. That cluster is asked first. */
        private @Nullable PendingWorkload accepted;

        private long acceptedAt;
        private int first;

        private Refusal(List<Integer> clusters) {
            this.clusters = clusters;
        }

        /** Whether the answer is no without a look at any cluster. */
        boolean stands(PendingWorkload workload) {
            return refusedAt == clock && !mayRespectFewerHolds(workload);
        }

        /** Asks only of the clusters on which the answer may have changed. */
        boolean anyFits(PendingWorkload workload, Predicate<ClusterSnapshot> fits) {
            if (accepted != null && changedAt[clusters.get(first)] <= acceptedAt && workload.compareTo(accepted) == 0) {
                return true;
            }
            boolean isAhead = mayRespectFewerHolds(workload);
            int count = clusters.size();
            for (int i = first; i < first + count; i++) {
                int place = i < count ? i : i - count;
                int index = clusters.get(place);
                if ((changedAt[index] > refusedAt || (isAhead && hasHold[index]))
                        && fits.test(snapshot.fleet().cluster(index))) {
                    accepted = workload;
                    acceptedAt = clock;
                    first = place;
                    return true;
                }
            }
            refused = workload;
            refusedAt = clock;
            return false;
        }

        /** A hold binds only the workloads behind its owner. */
        private boolean mayRespectFewerHolds(PendingWorkload workload) {
            return lastHolder.isPresent()
                    && workload.rank().compareTo(lastHolder.get()) <= 0
                    && refused != null
                    && workload.compareTo(refused) < 0;
        }
    }
}
