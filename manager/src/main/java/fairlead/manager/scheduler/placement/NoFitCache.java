package fairlead.manager.scheduler.placement;

import fairlead.manager.scheduler.nodes.Gang;
import fairlead.manager.scheduler.nodes.NodeSnapshot;
import fairlead.manager.scheduler.snapshot.CandidateClusters;
import fairlead.manager.scheduler.snapshot.ClusterSnapshot;
import fairlead.manager.scheduler.snapshot.FleetSnapshot;
import fairlead.manager.scheduler.snapshot.Nominations;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.PendingWorkload;
import fairlead.manager.scheduler.workload.Rank;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Remembers which pods have found no room, for all the jobs that have such pods, so that only a cluster that changes is tried again. */
public final class NoFitCache {
    private static final int MAX_SHARED = 16_384;

    private record Wish(Gang gang, Set<ClusterSnapshot> clusters, boolean awaitsLeavers, boolean lastResort) {}

    private final FleetSnapshot fleet;
    private final Nominations earmarks;
    private final Map<Wish, Vacancy> byWish = new HashMap<>();

    public NoFitCache(FleetSnapshot fleet, Nominations earmarks) {
        this.fleet = fleet;
        this.earmarks = earmarks;
    }

    Vacancy of(Gang gang, WorkloadView view) {
        if (byWish.size() >= MAX_SHARED) {
            forget();
        }
        List<ClusterSnapshot> open = view.shortlist.open();
        return byWish.computeIfAbsent(
                new Wish(gang, Set.copyOf(open), view.mayPreempt(), view.shortlist.lastResort()),
                wish -> new Vacancy(gang, view.shortlist, wish.awaitsLeavers()));
    }

    public void forget() {
        byWish.clear();
    }

    /** Room for one gang on any of some clusters. */
    final class Vacancy {
        private final Gang gang;
        private final CandidateClusters shortlist;
        private final boolean awaitsLeavers;

        /** The last job that found none. Those behind it have no fewer earmarks to respect. */
        private @Nullable Rank refused;

        private long refusedAt = -1;

        private Vacancy(Gang gang, CandidateClusters shortlist, boolean awaitsLeavers) {
            this.gang = gang;
            this.shortlist = shortlist;
            this.awaitsLeavers = awaitsLeavers;
        }

        /** Whether the answer is no, without a look at any cluster. */
        boolean isRefusedTo(PendingWorkload job) {
            return refusedAt == fleet.loosenings()
                    && refused != null
                    && job.rank().compareTo(refused) >= 0;
        }

        /** For a job that has no earmark of its own. */
        boolean existsFor(PendingWorkload job) {
            boolean isAhead = refused == null || job.rank().compareTo(refused) < 0;
            for (ClusterSnapshot cluster : shortlist.open()) {
                boolean isNews = cluster.loosenedAt() > refusedAt
                        || (isAhead && !earmarks.on(cluster.name()).isEmpty());
                if (isNews && fits(cluster, job)) {
                    return true;
                }
            }
            refused = job.rank();
            refusedAt = fleet.loosenings();
            return false;
        }

        private boolean fits(ClusterSnapshot cluster, PendingWorkload job) {
            // Without the leavers, pods that are on their way may land elsewhere, so neither room holds the other.
            return fits(cluster.forecast(), job)
                    || (awaitsLeavers && !cluster.leaving().isEmpty() && fits(cluster.withoutLeavers(), job));
        }

        private boolean fits(NodeSnapshot room, PendingWorkload job) {
            if (!gang.hasCapacityIn(shortlist.usable(room))) {
                return false;
            }
            NodeSnapshot left = room;
            for (Nominations.Nomination earmark : earmarks.on(room.cluster())) {
                left = earmark.binds(job) ? left.occupiedBy(earmark.fit().orElseThrow()) : left;
            }
            return WorkloadView.fits(gang, shortlist.usable(left));
        }
    }
}
