package fairlead.manager.scheduler;

import fairlead.api.nodes.PodSet;
import fairlead.api.worker.PlacementRules;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/** What a workload wants from the scheduler, or has from it. */
public sealed interface Claim {
    default Claim evictingNobody() {
        return this;
    }

    record None() implements Claim {}

    /**
     * A place in the queue.
     *
     * @param since when it last joined the queue
     */
    record Waiting(Rank rank, Instant since, Need need) implements Claim {
        @Override
        public Waiting evictingNobody() {
            return new Waiting(
                    rank,
                    since,
                    new Need(
                            need.clusterQueue(),
                            need.kind(),
                            need.namespace(),
                            need.podSets(),
                            need.minCount(),
                            need.resumes(),
                            need.rules(),
                            Restraint.NOT_AT_ALL,
                            need.avoided()));
        }
    }

    /**
     * Quota, and room on a cluster.
     *
     * @param unbound its pods that no node holds yet, and that the cluster's reports therefore do not show
     */
    record Holding(Admission admission, List<PodSet> unbound, Standing standing) implements Claim {
        public Holding leaving() {
            return new Holding(admission, unbound, standing.leaving());
        }
    }

    /** Quota whose checks have passed, in want of a cluster. The pod sets of the need have their flavors applied. */
    record Cleared(Holding reservation, Waiting wish) implements Claim {
        @Override
        public Cleared evictingNobody() {
            return new Cleared(reservation, wish.evictingNobody());
        }
    }

    /**
     * All that decides whether a job fits, so that equal needs get equal answers.
     *
     * @param minCount the fewest pods that its first pod set can do with, if that is fewer than it asks for
     * @param resumes whether it must continue from the progress of an earlier attempt
     *
     * @param avoided clusters to pass over for now
     */
    record Need(
            String clusterQueue,
            String kind,
            String namespace,
            List<PodSet> podSets,
            OptionalInt minCount,
            boolean resumes,
            PlacementRules rules,
            Restraint restraint,
            Map<String, Avoidance> avoided) {}
}
