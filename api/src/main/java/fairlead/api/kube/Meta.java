package fairlead.api.kube;

import fairlead.api.Json;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** The parts of an object's metadata that decisions rest on. */
public record Meta(
        ObjectKey key,
        String uid,
        String resourceVersion,
        long generation,
        Instant created,
        boolean deleting,
        Map<String, String> labels,
        Map<String, String> annotations,
        List<String> finalizers,
        boolean owned) {

    public static Meta of(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        String created = Json.text(metadata.path("creationTimestamp"));
        return new Meta(
                ObjectKey.of(object),
                Json.text(metadata.path("uid")),
                Json.text(metadata.path("resourceVersion")),
                metadata.path("generation").asLong(0),
                created.isEmpty() ? Instant.EPOCH : Instant.parse(created),
                metadata.hasNonNull("deletionTimestamp"),
                Json.strings(metadata.path("labels")),
                Json.strings(metadata.path("annotations")),
                Json.texts(metadata.path("finalizers")),
                !metadata.path("ownerReferences").isEmpty());
    }

    /** One annotation of an object, or the empty string. Cheaper than parsing all its metadata. */
    public static String annotation(JsonNode object, String key) {
        return Json.text(object.path("metadata").path("annotations").path(key));
    }

    /** The owner reference to the object's controller, or a missing node. */
    public static JsonNode controllerOf(JsonNode object) {
        return object.at("/metadata/ownerReferences")
                .valueStream()
                .filter(owner -> owner.path("controller").asBoolean(false))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    public String name() {
        return key.name();
    }

    /** A merge patch that adds a finalizer, and keeps the object's others. */
    public ObjectNode addFinalizerPatch(String finalizer) {
        ObjectNode patch = removeFinalizerPatch(finalizer);
        patch.withArray("/metadata/finalizers").add(finalizer);
        return patch;
    }

    public ObjectNode removeFinalizerPatch(String finalizer) {
        ObjectNode patch = Json.object();
        finalizers.stream()
                .filter(name -> !name.equals(finalizer))
                .forEach(patch.withArray("/metadata/finalizers")::add);
        return patch;
    }

    /** Resource versions of one resource type are integers of any length, without leading zeros. */
    public boolean isOlderThan(Meta other) {
        int byLength = Integer.compare(resourceVersion.length(), other.resourceVersion.length());
        return (byLength != 0 ? byLength : resourceVersion.compareTo(other.resourceVersion)) < 0;
    }
}
