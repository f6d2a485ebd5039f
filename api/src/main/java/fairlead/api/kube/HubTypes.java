package fairlead.api.kube;

import java.util.List;

/** The resources on the hub that the manager and the CLI read, besides jobs. */
public final class HubTypes {
    public static final ResourceType WORKLOAD = kueue("workloads", "Workload");
    public static final ResourceType CLUSTER_QUEUE = kueue("clusterqueues", "ClusterQueue");
    public static final ResourceType LOCAL_QUEUE = kueue("localqueues", "LocalQueue");
    public static final ResourceType FLAVOR = kueue("resourceflavors", "ResourceFlavor");
    public static final ResourceType CHECK = kueue("admissionchecks", "AdmissionCheck");
    public static final ResourceType CONFIG = kueue("multikueueconfigs", "MultiKueueConfig");
    public static final ResourceType MULTIKUEUE_CLUSTER = kueue("multikueueclusters", "MultiKueueCluster");
    public static final ResourceType WORKLOAD_PRIORITY = kueue("workloadpriorityclasses", "WorkloadPriorityClass");
    public static final ResourceType COHORT = kueue("cohorts", "Cohort");
    public static final ResourceType TOPOLOGY = kueue("topologies", "Topology");
    public static final ResourceType WORKER_CLUSTER =
            new ResourceType("fairlead.dev", "v1alpha1", "workerclusters", "WorkerCluster");
    public static final ResourceType POD_PRIORITY =
            new ResourceType("scheduling.k8s.io", "v1", "priorityclasses", "PriorityClass");

    public static final ResourceType LIMIT_RANGE = new ResourceType("", "v1", "limitranges", "LimitRange");
    public static final ResourceType RUNTIME_CLASS =
            new ResourceType("node.k8s.io", "v1", "runtimeclasses", "RuntimeClass");

    public static final ResourceType MUTATING_WEBHOOKS = new ResourceType(
            "admissionregistration.k8s.io", "v1", "mutatingwebhookconfigurations", "MutatingWebhookConfiguration");

    /** The kinds that {@code deploy/crds} defines. */
    public static final List<ResourceType> CUSTOM = List.of(
            WORKLOAD,
            CLUSTER_QUEUE,
            LOCAL_QUEUE,
            FLAVOR,
            CHECK,
            CONFIG,
            MULTIKUEUE_CLUSTER,
            WORKLOAD_PRIORITY,
            COHORT,
            TOPOLOGY,
            WORKER_CLUSTER);

    /** The kinds whose deletion a finalizer delays while they are in use. */
    public static final List<ResourceType> KEPT_WHILE_IN_USE = List.of(CLUSTER_QUEUE, FLAVOR, CHECK, TOPOLOGY);

    private HubTypes() {}

    private static ResourceType kueue(String plural, String kind) {
        return new ResourceType("kueue.x-k8s.io", "v1beta2", plural, kind);
    }
}
