package fairlead.cli.client;

import fairlead.api.kube.ResourceType;
import fairlead.api.kueue.Kueue;
import java.util.List;

/** The resources that commands read and write, besides those in {@link ResourceType}. */
public final class Types {
    public static final ResourceType WORKLOAD = kueue("workloads", "Workload");
    public static final ResourceType CLUSTER_QUEUE = kueue("clusterqueues", "ClusterQueue");
    public static final ResourceType LOCAL_QUEUE = kueue("localqueues", "LocalQueue");
    public static final ResourceType COHORT = kueue("cohorts", "Cohort");
    public static final ResourceType FLAVOR = kueue("resourceflavors", "ResourceFlavor");
    public static final ResourceType ADMISSION_CHECK = kueue("admissionchecks", "AdmissionCheck");
    public static final ResourceType MULTIKUEUE_CONFIG = kueue("multikueueconfigs", "MultiKueueConfig");
    public static final ResourceType MULTIKUEUE_CLUSTER = kueue("multikueueclusters", "MultiKueueCluster");
    public static final ResourceType WORKER_CLUSTER =
            new ResourceType("fairlead.dev", "v1alpha1", "workerclusters", "WorkerCluster");

    /** All that deploy/crds defines. */
    public static final List<ResourceType> CUSTOM = List.of(
            WORKLOAD,
            CLUSTER_QUEUE,
            LOCAL_QUEUE,
            COHORT,
            FLAVOR,
            ADMISSION_CHECK,
            MULTIKUEUE_CONFIG,
            MULTIKUEUE_CLUSTER,
            kueue("topologies", "Topology"),
            kueue("workloadpriorityclasses", "WorkloadPriorityClass"),
            WORKER_CLUSTER);

    public static final ResourceType CONFIG_MAP = new ResourceType("", "v1", "configmaps", "ConfigMap");
    public static final ResourceType DEPLOYMENT = new ResourceType("apps", "v1", "deployments", "Deployment");
    public static final ResourceType MUTATING_WEBHOOKS = new ResourceType(
            "admissionregistration.k8s.io", "v1", "mutatingwebhookconfigurations", "MutatingWebhookConfiguration");

    /** The groups that the manager itself serves, through the hub's API server. */
    public static final String INSPECT_GROUP = "inspect.fairlead.dev";

    public static final String VISIBILITY_GROUP = "visibility." + Kueue.GROUP;

    /** Has the subresources {@code explanation} and {@code log}. */
    public static final ResourceType INSPECTED_WORKLOAD =
            new ResourceType(INSPECT_GROUP, "v1alpha1", "workloads", "Workload");

    /** Has the subresource {@code pendingworkloads}. */
    public static final ResourceType VISIBLE_LOCAL_QUEUE =
            new ResourceType(VISIBILITY_GROUP, Kueue.V1BETA2, "localqueues", "LocalQueue");

    private Types() {}

    private static ResourceType kueue(String plural, String kind) {
        return new ResourceType(Kueue.GROUP, Kueue.V1BETA2, plural, kind);
    }
}
