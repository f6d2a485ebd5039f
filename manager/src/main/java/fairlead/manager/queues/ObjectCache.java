package fairlead.manager.queues;

import fairlead.api.Json;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The latest version of each hub object that is neither a job nor a Workload. */
public final class ObjectCache implements ReferencedObjects {
    private final Map<ResourceType, SortedMap<ObjectKey, ObjectNode>> objects = new HashMap<>();

    /** Returns whether anything changed that decisions rest on, as opposed to a status of Fairlead's own. */
    public boolean apply(Change change) {
        if (change instanceof Change.Stored stored) {
            ObjectNode before = all(stored.type()).put(ObjectKey.of(stored.object()), stored.object());
            return before == null || !intent(before).equals(intent(stored.object()));
        }
        return change instanceof Change.Deleted deleted && all(deleted.type()).remove(deleted.key()) != null;
    }

    @Override
    public Optional<ObjectNode> get(ResourceType type, ObjectKey key) {
        return Optional.ofNullable(all(type).get(key));
    }

    public Optional<ObjectNode> get(ResourceType type, String name) {
        return get(type, ObjectKey.cluster(name));
    }

    public <T> Optional<T> spec(ResourceType type, ObjectKey key, Class<T> model) {
        return get(type, key).map(object -> Json.read(object.path("spec"), model));
    }

    public Collection<ObjectNode> list(ResourceType type) {
        return Collections.unmodifiableCollection(all(type).values());
    }

    public Collection<ObjectNode> list(ResourceType type, String namespace) {
        // Keys are sorted by namespace first, and no other namespace lies between these two.
        return Collections.unmodifiableCollection(all(type)
                .subMap(new ObjectKey(namespace, ""), new ObjectKey(namespace + " ", ""))
                .values());
    }

    private SortedMap<ObjectKey, ObjectNode> all(ResourceType type) {
        return objects.computeIfAbsent(type, first -> new TreeMap<>());
    }

    private static List<?> intent(JsonNode object) {
        return List.of(
                Stream.of(
                                "/spec",
                                "/value",
                                "/globalDefault",
                                "/overhead",
                                "/metadata/labels",
                                "/metadata/annotations",
                                "/metadata/deletionTimestamp")
                        .map(object::at)
                        .toList(),
                AdmissionChecks.isAnsweredByOthers(object));
    }
}
