package fairlead.manager.core.status;

import fairlead.api.kube.ObjectKey;
import fairlead.api.resources.Resources;
import fairlead.api.worker.Link;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.QuotaSpec;
import fairlead.manager.scheduler.quota.Usage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/** The state of the queues and the fleet at one moment, for the metrics. It shares nothing that the core changes. */
public record MetricsSnapshot(
        List<ClusterQueue> clusterQueues,
        List<LocalQueue> localQueues,
        List<Cohort> cohorts,
        List<Cluster> clusters,
        Map<GpuAccount, Double> gpuSeconds,
        Map<String, Integer> overdueStops) {

    /**
     * A queue's workloads.
     *
     * @param pending by the reason of their QuotaReserved condition
     */
    public record Load(
            Map<String, Integer> pending,
            Resources asked,
            Duration longestWait,
            int reserving,
            int admitted,
            Usage reserved,
            Usage used) {}

    /** {@code share} is present under fair sharing. */
    public record ClusterQueue(
            String name,
            String cohort,
            String rootCohort,
            boolean active,
            Map<FlavorResource, QuotaSpec.Limits> quotas,
            OptionalLong share,
            Load load) {}

    public record LocalQueue(
            ObjectKey key, String clusterQueue, boolean active, Set<FlavorResource> items, Load load) {}

    public record Cohort(String name, String parent, String root, OptionalLong share) {}

    /** Nodes and room are zero unless it is {@code ready}. {@code open} says that new jobs may go there. */
    public record Cluster(
            String name,
            Link link,
            boolean ready,
            boolean open,
            boolean failsJobs,
            int nodes,
            Resources capacity,
            Resources free,
            int jobs,
            int unknownCopies) {}

    /** {@code cluster} is empty for the hub. */
    public record GpuAccount(String clusterQueue, String cluster, String resource) {}
}
