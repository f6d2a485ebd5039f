package fairlead.manager.scheduler.placement;

import fairlead.manager.scheduler.memo.Memo;
import fairlead.manager.scheduler.nodes.Gang;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.snapshot.CandidateClusters;
import fairlead.manager.scheduler.snapshot.ClusterSnapshot;
import fairlead.manager.scheduler.snapshot.FleetSnapshot;
import fairlead.manager.scheduler.snapshot.Nomination;
import fairlead.manager.scheduler.snapshot.Snapshot;
import fairlead.manager.scheduler.workload.PendingWorkload;
import fairlead.manager.scheduler.workload.Rank;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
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

    /** Counts one kind of change, and notes by the cluster's index the count at that cluster's last change. */
    private static final class Clock {
        long now = 1;
        long[] byCluster = new long[0];

        void tick(int cluster) {
            byCluster = cluster < byCluster.length ? byCluster : Arrays.copyOf(byCluster, cluster + 1);
            byCluster[cluster] = ++now;
        }
    }

    private final Memo<Question, Refusal> shared = new Memo<>(MAX_SHARED);
    private final Clock changes = new Clock();

    /** Leaves out the changes that have only filled a cluster further, such as an admission. */
    private final Clock gains = new Clock();

    private final BitSet hasHold = new BitSet();
    private Snapshot snapshot = new Snapshot(SchedulerConfig.DEFAULT);

    /** Of the workloads that hold anything, the one that is furthest back. */
    private Optional<Rank> lastHolder = Optional.empty();

    /** The answers that follow are for this snapshot. */
    void follow(Snapshot latest) {
        FleetSnapshot before = snapshot.fleet();
        boolean hasSameNominations = snapshot.nominations().equals(latest.nominations());
        for (int i = 0; i < latest.fleet().size(); i++) {
            ClusterSnapshot cluster = latest.fleet().cluster(i);
            boolean isSame = i < before.size() && cluster.equals(before.cluster(i));
            if (!hasSameNominations
                    && !latest.nominations()
                            .on(cluster.name())
                            .equals(snapshot.nominations().on(cluster.name()))) {
                hasHold.set(i, latest.nominations().on(cluster.name()).hold().isPresent());
                changes.tick(i);
                gains.tick(i);
            } else if (!isSame) {
                changes.tick(i);
                if (i >= before.size()
                        || !cluster.forecast()
                                .isAtLeastAsFullAs(before.cluster(i).forecast())) {
                    gains.tick(i);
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
        // Where a count decides, fuller nodes cannot help. A packing or another outlook may turn on any change.
        Clock news = outlook == Outlook.NOW && gang.isPlain() ? gains : changes;
        return shared.get(
                new Question(gang, outlook, open, candidates.lastResort()), same -> new Refusal(candidates, news));
    }

    Refusal unshared(CandidateClusters candidates) {
        return new Refusal(candidates, changes);
    }

    /** Remembers for one gang when every cluster last refused it, and which cluster last accepted it. */
    final class Refusal {
        private final int[] clusters;

        /** Counts the changes that could turn a no into a yes. */
        private final Clock news;

        private @Nullable PendingWorkload refused;
        private long refusedAt;
        private @Nullable PendingWorkload accepted;
        private long acceptedAt;

        /** The place in {@code clusters} of the one that said yes. It is asked first. */
        private int accepting;

        private Refusal(CandidateClusters candidates, Clock news) {
            this.clusters = candidates.open().stream().mapToInt(index -> index).toArray();
            this.news = news;
        }

        /** Whether the answer is no without a look at any cluster. */
        boolean stands(PendingWorkload workload) {
            return refusedAt == news.now && !mayRespectFewerHolds(workload);
        }

        /** Asks only of the clusters on which the answer may have changed. */
        boolean anyFits(PendingWorkload workload, Predicate<ClusterSnapshot> fits) {
            if (accepted != null
                    && changes.byCluster[clusters[accepting]] <= acceptedAt
                    && workload.compareTo(accepted) == 0) {
                return true;
            }
            boolean isAhead = mayRespectFewerHolds(workload);
            for (int i = accepting; i < accepting + clusters.length; i++) {
                int place = i < clusters.length ? i : i - clusters.length;
                int index = clusters[place];
                if ((news.byCluster[index] > refusedAt || (isAhead && hasHold.get(index)))
                        && fits.test(snapshot.fleet().cluster(index))) {
                    accepted = workload;
                    acceptedAt = changes.now;
                    accepting = place;
                    return true;
                }
            }
            refused = workload;
            refusedAt = news.now;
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
