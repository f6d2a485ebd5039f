package fairlead.manager.scheduler;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Remembers which pods have found no room, for all the jobs that have such pods, so that only a cluster that changes is tried again. */
final class Vacancies {
    private static final int MAX_SHARED = 16_384;

    private record Wish(Gang gang, Set<ClusterRoom> clusters, boolean awaitsLeavers, boolean lastResort) {}

    private final Clusters fleet;
    private final Earmarks earmarks;
    private final Map<Wish, Vacancy> byWish = new HashMap<>();

    Vacancies(Clusters fleet, Earmarks earmarks) {
        this.fleet = fleet;
        this.earmarks = earmarks;
    }

    Vacancy of(Gang gang, View view) {
        if (byWish.size() >= MAX_SHARED) {
            forget();
        }
        List<ClusterRoom> open = view.shortlist.open();
        return byWish.computeIfAbsent(
                new Wish(gang, Set.copyOf(open), view.mayPreempt(), view.shortlist.lastResort()),
                wish -> new Vacancy(gang, view.shortlist, wish.awaitsLeavers()));
    }

    void forget() {
        byWish.clear();
    }

    /** Room for one gang on any of some clusters. */
    final class Vacancy {
        private final Gang gang;
        private final Shortlist shortlist;
        private final boolean awaitsLeavers;

        /** The last job that found none. Those behind it have no fewer earmarks to respect. */
        private @Nullable Rank refused;

        private long refusedAt = -1;

        private Vacancy(Gang gang, Shortlist shortlist, boolean awaitsLeavers) {
            this.gang = gang;
            this.shortlist = shortlist;
            this.awaitsLeavers = awaitsLeavers;
        }

        /** Whether the answer is no, without a look at any cluster. */
        boolean isRefusedTo(Applicant job) {
            return refusedAt == fleet.loosenings()
                    && refused != null
                    && job.rank().compareTo(refused) >= 0;
        }

        /** For a job that has no earmark of its own. */
        boolean existsFor(Applicant job) {
            boolean isAhead = refused == null || job.rank().compareTo(refused) < 0;
            for (ClusterRoom cluster : shortlist.open()) {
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

        private boolean fits(ClusterRoom cluster, Applicant job) {
            // Without the leavers, pods that are on their way may land elsewhere, so neither room holds the other.
            return fits(cluster.forecast(), job)
                    || (awaitsLeavers && !cluster.leaving().isEmpty() && fits(cluster.withoutLeavers(), job));
        }

        private boolean fits(Room room, Applicant job) {
            if (!gang.hasPlacesIn(shortlist.usable(room))) {
                return false;
            }
            Room left = room;
            for (Earmarks.Earmark earmark : earmarks.on(room.cluster())) {
                left = earmark.binds(job) ? left.occupiedBy(earmark.fit().orElseThrow()) : left;
            }
            return View.fits(gang, shortlist.usable(left));
        }
    }
}
