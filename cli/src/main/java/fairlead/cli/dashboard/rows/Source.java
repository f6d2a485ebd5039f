package fairlead.cli.dashboard.rows;

import fairlead.api.Names;
import fairlead.api.kube.ResourceType;
import fairlead.cli.client.Types;
import fairlead.runtime.kube.ApiPath;
import fairlead.runtime.kube.Watch;

/** All that the dashboard watches. */
public enum Source {
    CLUSTERS("clusters"),
    COHORTS("cohorts"),
    QUEUES("queues"),
    LOCAL_QUEUES("localQueues"),
    JOBS("jobs"),
    /** The manager's Lease. Without a manager the hub still answers, with statuses that nobody keeps up. */
    MANAGER("manager");

    /** The source's name in the page's scripts. */
    public final String id;

    Source(String id) {
        this.id = id;
    }

    public boolean followsNamespaceFlag() {
        return this == LOCAL_QUEUES || this == JOBS;
    }

    /** The empty string stands for all namespaces. */
    public Watch.Scope scope(String namespace) {
        ApiPath collection = switch (this) {
            case CLUSTERS -> ApiPath.of(Types.WORKER_CLUSTER);
            case COHORTS -> ApiPath.of(Types.COHORT);
            case QUEUES -> ApiPath.of(Types.CLUSTER_QUEUE);
            case LOCAL_QUEUES -> ApiPath.of(Types.LOCAL_QUEUE).in(namespace);
            case JOBS -> ApiPath.of(Types.WORKLOAD).in(namespace);
            case MANAGER ->
                ApiPath.of(ResourceType.LEASE)
                        .in(Names.SYSTEM_NAMESPACE)
                        .with("fieldSelector", "metadata.name=fairlead-manager");
        };
        return new Watch.Scope(collection);
    }
}
