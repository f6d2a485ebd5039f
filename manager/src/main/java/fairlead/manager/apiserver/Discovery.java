package fairlead.manager.apiserver;

import fairlead.api.Json;
import fairlead.api.inspect.ApiGroup;
import fairlead.api.inspect.Route;
import fairlead.runtime.process.Program;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The documents that say what is served. The hub builds aggregated discovery from these older forms. Nothing here can
 * be listed, watched or deleted, so garbage collection and the deletion of namespaces pass it by.
 */
final class Discovery {
    private static final Map<String, String> PARENT_KINDS =
            Map.of("workloads", "Workload", "clusterqueues", "ClusterQueue", "localqueues", "LocalQueue");
    private static final Map<String, ObjectNode> BY_PATH = documents();

    private Discovery() {}

    static Optional<ObjectNode> at(String path) {
        return Optional.ofNullable(BY_PATH.get(path.replaceFirst("/$", "")));
    }

    private static Map<String, ObjectNode> documents() {
        Map<String, ObjectNode> documents = new HashMap<>();
        ObjectNode groups = document("APIGroupList");
        documents.put("/apis", groups);
        for (ApiGroup group : ApiGroup.values()) {
            ObjectNode described =
                    groups.withArrayProperty("groups").addObject().put("name", group.id());
            ArrayNode versions = described.putArray("versions");
            for (String version : group.versions()) {
                String groupVersion = group.id() + "/" + version;
                versions.addObject().put("groupVersion", groupVersion).put("version", version);
                documents.put("/apis/" + groupVersion, resources(group, groupVersion));
            }
            described.set("preferredVersion", versions.get(0));
            documents.put("/apis/" + group.id(), document("APIGroup").setAll(described));
        }
        // There is no object to validate or to apply, but without these the hub logs an error every minute.
        ObjectNode swagger = Json.object().put("swagger", "2.0").set("paths", Json.object());
        swagger.putObject("info").put("title", "Fairlead").put("version", Program.version());
        documents.put("/openapi/v2", swagger);
        documents.put("/openapi/v3", Json.object().set("paths", Json.object()));
        return Map.copyOf(documents);
    }

    private static ObjectNode resources(ApiGroup group, String groupVersion) {
        ObjectNode list = document("APIResourceList").put("groupVersion", groupVersion);
        ArrayNode resources = list.putArray("resources");
        Set<String> parents = new HashSet<>();
        for (Route route : Route.values()) {
            if (route.group() != group) {
                continue;
            }
            // The parent resource has no verbs, but "kubectl auth can-i" and "kubectl create role" need it to name a
            // subresource.
            if (!route.subresource().isEmpty() && parents.add(route.resource())) {
                add(resources, route.resource(), PARENT_KINDS.getOrDefault(route.resource(), ""), route);
            }
            add(resources, route.qualifiedResource(), route.kind(), route).add(route.verb());
        }
        return list;
    }

    /** Adds a resource, and returns its verbs. */
    private static ArrayNode add(ArrayNode resources, String name, String kind, Route route) {
        return resources
                .addObject()
                .put("name", name)
                .put("singularName", name.contains("/") ? "" : kind.toLowerCase(Locale.ROOT))
                .put("namespaced", route.isNamespaced())
                .put("kind", kind)
                .putArray("verbs");
    }

    private static ObjectNode document(String kind) {
        return Json.object().put("kind", kind).put("apiVersion", "v1");
    }
}
