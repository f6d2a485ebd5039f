package fairlead.runtime.kube;

import fairlead.api.Json;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Turns what lists and watches show into changes. It keeps each object's UID and version, to compare a relist with. */
final class KnownObjects {
    private record LastSeen(String uid, String resourceVersion, int list) {}

    private final ResourceType type;
    private final Consumer<Change> listener;
    private final Map<ObjectKey, LastSeen> known = new HashMap<>();
    private int list;

    KnownObjects(ResourceType type, Consumer<Change> listener) {
        this.type = type;
        this.listener = listener;
    }

    void beginList() {
        list++;
    }

    /** Reports as deleted every object that the list did not show, so the list must have been read to its end. */
    void endList() {
        known.entrySet().stream()
                .filter(entry -> entry.getValue().list() != list)
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::gone);
    }

    void stored(ObjectNode object) {
        ObjectKey key = ObjectKey.of(object);
        JsonNode metadata = object.path("metadata");
        String uid = Json.text(metadata.path("uid"));
        LastSeen before = known.get(key);
        boolean isSame = before != null && before.uid().equals(uid);
        // The UID string seen first is kept, since the listener may hold that instance too.
        LastSeen now = new LastSeen(
                before != null && isSame ? before.uid() : uid, Json.text(metadata.path("resourceVersion")), list);
        known.put(key, now);
        if (before != null && !isSame) {
            // The object was deleted and created again between two lists.
            listener.accept(new Change.Deleted(type, key, before.uid()));
        } else if (before != null && before.resourceVersion().equals(now.resourceVersion())) {
            return;
        }
        // Items of a list come without their type.
        object.put("apiVersion", type.apiVersion()).put("kind", type.kind());
        listener.accept(new Change.Stored(type, ManagedFields.keepStatusWriters(object)));
    }

    void gone(ObjectKey key) {
        LastSeen last = known.remove(key);
        if (last != null) {
            listener.accept(new Change.Deleted(type, key, last.uid()));
        }
    }

    Set<ObjectKey> keys() {
        return Collections.unmodifiableSet(known.keySet());
    }
}
