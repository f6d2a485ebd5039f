package fairlead.cli.dashboard;

import fairlead.api.Names;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ResourceType;
import fairlead.runtime.kube.ApiPath;

/** All that the dashboard watches. */
enum Source {
    CLUSTERS("clusters"),
    COHORTS("cohorts"),
    QUEUES("queues"),
    LOCAL_QUEUES("localQueues"),
    JOBS("jobs"),
    /** The manager's Lease. Without a manager the hub still answers, with statuses that nobody keeps up. */
    MANAGER("manager");

    /** The source's name in the page's scripts. */
    final String id;

    Source(String id) {
        this.id = id;
    }

    boolean followsNamespaceFlag() {
        return this == LOCAL_QUEUES || this == JOBS;
    }

    /** The empty string stands for all namespaces. */
    ApiPath collection(String namespace) {
        return switch (this) {
            case CLUSTERS -> ApiPath.of(HubTypes.WORKER_CLUSTER);
            case COHORTS -> ApiPath.of(HubTypes.COHORT);
            case QUEUES -> ApiPath.of(HubTypes.CLUSTER_QUEUE);
            case LOCAL_QUEUES -> ApiPath.of(HubTypes.LOCAL_QUEUE).in(namespace);
            case JOBS -> ApiPath.of(HubTypes.WORKLOAD).in(namespace);
            case MANAGER ->
                ApiPath.of(ResourceType.LEASE)
                        .in(Names.SYSTEM_NAMESPACE)
                        .with("fieldSelector", "metadata.name=fairlead-manager");
        };
    }
}
