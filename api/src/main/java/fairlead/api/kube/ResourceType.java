package fairlead.api.kube;

import fairlead.api.Json;
import tools.jackson.databind.node.ObjectNode;

/** A resource that an API server serves. The core group is the empty string. */
public record ResourceType(String group, String version, String plural, String kind) {
    public static final ResourceType NAMESPACE = new ResourceType("", "v1", "namespaces", "Namespace");
    public static final ResourceType NODE = new ResourceType("", "v1", "nodes", "Node");
    public static final ResourceType POD = new ResourceType("", "v1", "pods", "Pod");
    public static final ResourceType SECRET = new ResourceType("", "v1", "secrets", "Secret");
    public static final ResourceType EVENT = new ResourceType("", "v1", "events", "Event");
    public static final ResourceType LEASE = new ResourceType("coordination.k8s.io", "v1", "leases", "Lease");

    /** The group of an {@code apiVersion}; empty for the core one. */
    public static String groupOf(String apiVersion) {
        return apiVersion.replaceFirst("/?[^/]*$", "");
    }

    public String apiVersion() {
        return group.isEmpty() ? version : group + "/" + version;
    }

    /** As kubectl and RBAC errors spell it: {@code jobs.batch}. */
    public String qualifiedPlural() {
        return group.isEmpty() ? plural : plural + "." + group;
    }

    /** How an owner reference or an event names an object of this type. */
    public ObjectNode reference(Meta object) {
        return Json.object()
                .put("apiVersion", apiVersion())
                .put("kind", kind)
                .put("name", object.name())
                .put("uid", object.uid());
    }

    /** An object of this type that has only its name so far. */
    public ObjectNode newObject(ObjectKey key) {
        ObjectNode object = Json.object().put("apiVersion", apiVersion()).put("kind", kind);
        ObjectNode metadata = object.putObject("metadata").put("name", key.name());
        if (!key.namespace().isEmpty()) {
            metadata.put("namespace", key.namespace());
        }
        return object;
    }
}
