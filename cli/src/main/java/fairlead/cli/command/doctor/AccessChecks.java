package fairlead.cli.command.doctor;

import fairlead.api.Json;
import fairlead.api.kube.ResourceType;
import fairlead.cli.client.ClusterClient;
import fairlead.cli.client.Types;
import fairlead.runtime.kube.ApiPath;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** Checks that the caller may use the commands that only read. */
record AccessChecks(ClusterClient hub, String namespace) {
    private static final ResourceType REVIEW =
            new ResourceType("authorization.k8s.io", "v1", "selfsubjectaccessreviews", "SelfSubjectAccessReview");

    /** {@code role} is the ClusterRole in the manager's chart that grants the right. */
    private record Right(String verb, ApiPath path, String use, String role) {}

    List<Finding> check() {
        ApiPath inspected = ApiPath.of(Types.INSPECTED_WORKLOAD).in(namespace);
        List<Finding> lacking = List.of(
                        new Right("list", ApiPath.of(Types.WORKLOAD).in(namespace), "jobs", "fairlead-viewer"),
                        new Right("list", ApiPath.of(Types.LOCAL_QUEUE).in(namespace), "queues", "fairlead-viewer"),
                        new Right(
                                "get",
                                ApiPath.of(Types.VISIBLE_LOCAL_QUEUE)
                                        .in(namespace)
                                        .sub("pendingworkloads"),
                                "a job's place in line",
                                "fairlead-viewer"),
                        new Right("get", inspected.sub("explanation"), "explain", "fairlead-viewer"),
                        new Right("get", inspected.sub("log"), "logs", "fairlead-viewer"),
                        new Right("list", ApiPath.of(Types.WORKER_CLUSTER), "clusters", "fairlead-fleet-viewer"))
                .stream()
                .filter(right -> !has(right))
                .map(AccessChecks::lack)
                .toList();
        return lacking.isEmpty()
                ? List.of(Finding.ok("You may see the clusters, and the jobs, queues and logs of namespace %s."
                        .formatted(namespace)))
                : lacking;
    }

    private boolean has(Right right) {
        ObjectNode review = Json.object().put("apiVersion", REVIEW.apiVersion()).put("kind", REVIEW.kind());
        review.withObject("/spec/resourceAttributes")
                .put("verb", right.verb())
                .put("namespace", right.path().namespace())
                .put("group", right.path().type().group())
                .put("resource", right.path().type().plural())
                .put("subresource", right.path().subresource());
        return hub.post(ApiPath.of(REVIEW), review).at("/status/allowed").asBoolean(false);
    }

    private static Finding lack(Right right) {
        ApiPath path = right.path();
        String where = path.namespace().isEmpty() ? "" : " in namespace " + path.namespace();
        return Finding.warning(
                "You may not %s %s%s%s, which %s needs."
                        .formatted(
                                right.verb(),
                                path.type().qualifiedPlural(),
                                path.subresource().isEmpty() ? "" : "/" + path.subresource(),
                                where,
                                right.use()),
                "Ask the hub's administrator for the ClusterRole %s%s.".formatted(right.role(), where));
    }
}
