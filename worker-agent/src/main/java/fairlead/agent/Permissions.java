package fairlead.agent;

import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.runtime.kube.KubeClient;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** What an agent must be allowed on its worker. Asking first lets a condition name all that is missing at once. */
final class Permissions {
    private static final ResourceType REVIEW =
            new ResourceType("authorization.k8s.io", "v1", "selfsubjectaccessreviews", "SelfSubjectAccessReview");

    private record Permission(String verb, ResourceType type, ObjectKey on) {}

    private Permissions() {}

    /** What is missing. A review that gets no answer counts as granted: the request itself will then tell. */
    static Future<Optional<Problem>> check(KubeClient kube) {
        List<Permission> needed = needed();
        List<Future<Reply>> reviews =
                needed.stream().map(permission -> kube.send(review(permission))).toList();
        return Future.all(reviews).map(all -> {
            Map<String, List<String>> missing = new LinkedHashMap<>();
            for (int i = 0; i < needed.size(); i++) {
                if (reviews.get(i).result() instanceof Reply.Ok ok
                        && !ok.body().at("/status/allowed").asBoolean(false)) {
                    Permission permission = needed.get(i);
                    missing.computeIfAbsent(describe(permission), target -> new ArrayList<>())
                            .add(permission.verb());
                }
            }
            return missing.isEmpty() ? Optional.empty() : Optional.of(problem(missing));
        });
    }

    private static List<Permission> needed() {
        ObjectKey anywhere = ObjectKey.cluster("");
        List<Permission> needed = new ArrayList<>();
        add(needed, ResourceType.NAMESPACE, Agent.CLUSTER_IDENTITY, "get");
        add(needed, ResourceType.NODE, anywhere, "list", "watch");
        add(needed, ResourceType.POD, anywhere, "list", "watch", "delete");
        add(needed, ResourceType.LEASE, new ObjectKey(Names.SYSTEM_NAMESPACE, ""), "get", "create", "patch");
        // A worker may do without any other kind, so what is missing for one of those is reported for it alone.
        add(
                needed,
                JobKinds.BUILT_IN.named("batch/job").orElseThrow().type(),
                anywhere,
                "get",
                "list",
                "watch",
                "create",
                "delete");
        return needed;
    }

    private static void add(List<Permission> needed, ResourceType type, ObjectKey on, String... verbs) {
        Stream.of(verbs).forEach(verb -> needed.add(new Permission(verb, type, on)));
    }

    /** Asks whether the agent may do this in every namespace. */
    static Request review(String verb, ResourceType type) {
        return review(new Permission(verb, type, ObjectKey.cluster("")));
    }

    private static Request review(Permission permission) {
        ObjectNode review = REVIEW.newObject(ObjectKey.cluster(""));
        review.withObject("/spec/resourceAttributes")
                .put("verb", permission.verb())
                .put("group", permission.type().group())
                .put("resource", permission.type().plural())
                .put("namespace", permission.on().namespace())
                .put("name", permission.on().name());
        return Request.create(REVIEW, review);
    }

    private static String describe(Permission permission) {
        ObjectKey on = permission.on();
        return permission.type().qualifiedPlural()
                + (on.name().isEmpty() ? "" : "/" + on.name())
                + (on.namespace().isEmpty() ? "" : " in " + on.namespace());
    }

    private static Problem problem(Map<String, List<String>> missing) {
        String list = missing.entrySet().stream()
                .map(target -> String.join(", ", target.getValue()) + " " + target.getKey())
                .collect(Collectors.joining("; "));
        return new Problem(
                "PermissionMissing",
                "Fairlead's account on the worker may not: " + list
                        + ". Grant it the roles of deploy/agent-rbac.yaml.");
    }
}
