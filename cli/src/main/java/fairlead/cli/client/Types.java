package fairlead.cli.client;

import fairlead.api.inspect.Route;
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

    public static final ResourceType DEPLOYMENT = new ResourceType("apps", "v1", "deployments", "Deployment");
    public static final ResourceType MUTATING_WEBHOOKS = new ResourceType(
            "admissionregistration.k8s.io", "v1", "mutatingwebhookconfigurations", "MutatingWebhookConfiguration");

    /** The manager serves this resource through the hub's API server. Its subresources are explanation and log. */
    public static final ResourceType INSPECTED_WORKLOAD = of(Route.LOG);

    /** The manager serves this resource too. Its subresource is pendingworkloads. */
    public static final ResourceType VISIBLE_LOCAL_QUEUE = of(Route.LOCAL_QUEUE_PENDING);

    private Types() {}

    public static ResourceType of(Route route) {
        return new ResourceType(route.group().id(), route.group().versions().get(0), route.resource(), route.kind());
    }

    private static ResourceType kueue(String plural, String kind) {
        return new ResourceType(Kueue.GROUP, Kueue.V1BETA2, plural, kind);
    }
}
