package fairlead.api.inspect;

import fairlead.api.kube.ResourceType;

/** Everything that can be asked of the aggregated API. Paths, discovery and the rights needed all follow from this. */
public enum Route {
    EXPLANATION(ApiGroup.INSPECT, "workloads", "explanation", "Explanation"),
    /** Takes a job that has not been submitted. */
    PREVIEW(ApiGroup.INSPECT, "explanations", "", "Explanation"),
    LOG(ApiGroup.INSPECT, "workloads", "log", "Workload"),
    CLUSTER_QUEUE_PENDING(ApiGroup.VISIBILITY, "clusterqueues", "pendingworkloads", "PendingWorkloadsSummary"),
    LOCAL_QUEUE_PENDING(ApiGroup.VISIBILITY, "localqueues", "pendingworkloads", "PendingWorkloadsSummary");

    private final ApiGroup group;
    private final String resource;
    private final String subresource;
    private final String kind;

    Route(ApiGroup group, String resource, String subresource, String kind) {
        this.group = group;
        this.resource = resource;
        this.subresource = subresource;
        this.kind = kind;
    }

    public ApiGroup group() {
        return group;
    }

    public String resource() {
        return resource;
    }

    /** Empty for a route that takes a POST and names no object. */
    public String subresource() {
        return subresource;
    }

    /** The kind of the response. */
    public String kind() {
        return kind;
    }

    public boolean isNamespaced() {
        return this != CLUSTER_QUEUE_PENDING;
    }

    /** The RBAC verb. */
    public String verb() {
        return subresource.isEmpty() ? "create" : "get";
    }

    /** As RBAC and discovery spell it: {@code workloads/log}. */
    public String qualifiedResource() {
        return subresource.isEmpty() ? resource : resource + "/" + subresource;
    }

    /** The resource in the group's preferred version. */
    public ResourceType type() {
        return new ResourceType(group.id(), group.versions().get(0), resource, kind);
    }
}
