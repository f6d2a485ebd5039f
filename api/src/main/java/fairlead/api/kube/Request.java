package fairlead.api.kube;

import fairlead.api.Json;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/** A request to an API server. Deciding code returns these; the edges send them. */
public record Request(Verb verb, ResourceType type, ObjectKey key, ObjectNode body) {
    public enum Verb {
        GET,
        /** The body holds the labels to select or, for events, the parameters of the query. */
        LIST,
        CREATE,
        PATCH,
        PATCH_STATUS,
        DELETE
    }

    public static Request get(ResourceType type, ObjectKey key) {
        return new Request(Verb.GET, type, key, Json.object());
    }

    public static Request list(ResourceType type, String namespace, Map<String, String> labels) {
        return new Request(Verb.LIST, type, new ObjectKey(namespace, ""), Json.tree(labels));
    }

    public static Request create(ResourceType type, ObjectNode object) {
        return new Request(Verb.CREATE, type, ObjectKey.of(object), object);
    }

    /** A merge patch that applies only to the version it was decided on. */
    public static Request patch(ResourceType type, Meta seen, ObjectNode patch) {
        return new Request(Verb.PATCH, type, seen.key(), guarded(seen, patch));
    }

    /** A merge patch of the status that applies only to the version it was decided on. */
    public static Request patchStatus(ResourceType type, Meta seen, ObjectNode statusPatch) {
        return new Request(
                Verb.PATCH_STATUS, type, seen.key(), guarded(seen, Json.object().set("status", statusPatch)));
    }

    /** Deletes this very object, and not a later one of the same name. */
    public static Request delete(ResourceType type, ObjectKey key, String uid) {
        ObjectNode options = Json.object().put("propagationPolicy", "Background");
        options.putObject("preconditions").put("uid", uid);
        return new Request(Verb.DELETE, type, key, options);
    }

    /** Deletes the object only if it has not changed, and keeps it visible until its dependents are gone. */
    public static Request deleteUnchanged(ResourceType type, Meta seen) {
        ObjectNode options = Json.object().put("propagationPolicy", "Foreground");
        options.putObject("preconditions").put("uid", seen.uid()).put("resourceVersion", seen.resourceVersion());
        return new Request(Verb.DELETE, type, seen.key(), options);
    }

    private static ObjectNode guarded(Meta seen, ObjectNode patch) {
        ObjectNode body = patch.deepCopy();
        body.withObjectProperty("metadata").put("resourceVersion", seen.resourceVersion());
        return body;
    }

    public boolean writes() {
        return verb != Verb.GET && verb != Verb.LIST;
    }

    /** Leaves out the body, which may hold a Secret or a user's environment. */
    @Override
    public String toString() {
        return verb.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " " + type.kind() + " " + key;
    }
}
