package fairlead.manager.scheduler;

import fairlead.api.nodes.PodSet;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** What a workload wants from the scheduler, or has from it. */
public sealed interface Claim {
    record None() implements Claim {}

    /**
     * A place in the queue. Higher priority goes first, then the older job.
     *
     * @param arrival orders the jobs of one second, which is all that timestamps resolve
     */
    record Waiting(int priority, Instant created, long arrival, Need need) implements Claim {}

    /**
     * Quota, and room on a cluster.
     *
     * @param unbound its pods that no node holds yet, and that the cluster's reports therefore do not show
     */
    record Holding(Admission admission, List<PodSet> unbound) implements Claim {}

    /**
     * All that decides whether a job fits, so that equal needs get equal answers.
     *
     * @param avoided clusters to pass over for now, with the reason
     */
    record Need(String clusterQueue, String kind, List<PodSet> podSets, Map<String, String> avoided) {}
}
