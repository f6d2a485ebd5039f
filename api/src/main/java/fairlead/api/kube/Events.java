package fairlead.api.kube;

import fairlead.api.Digests;
import fairlead.api.Problem;
import java.time.Instant;
import tools.jackson.databind.node.ObjectNode;

/** Kubernetes events. */
public final class Events {
    private static final int MAX_NAME_PREFIX = 200;

    private Events() {}

    public static Request normal(ResourceType type, Meta object, Problem what, Instant now) {
        return create("Normal", type, object, what, now);
    }

    public static Request warning(ResourceType type, Meta object, Problem what, Instant now) {
        return create("Warning", type, object, what, now);
    }

    /** The event's name is a digest of its content, so repeating it creates no second event. */
    private static Request create(String eventType, ResourceType type, Meta object, Problem what, Instant now) {
        String prefix = object.name().length() <= MAX_NAME_PREFIX ? object.name() : object.uid();
        String id = Digests.sha256(object.uid() + what).substring(0, 16);
        // Kubernetes keeps the events of an object that has no namespace in "default".
        String namespace =
                object.key().namespace().isEmpty() ? "default" : object.key().namespace();
        ObjectNode event = ResourceType.EVENT
                .newObject(new ObjectKey(namespace, prefix + "." + id))
                .put("type", eventType)
                .put("reason", what.reason())
                .put("message", what.message())
                .put("count", 1)
                .put("firstTimestamp", Conditions.timestamp(now))
                .put("lastTimestamp", Conditions.timestamp(now));
        event.putObject("source").put("component", "fairlead");
        event.set(
                "involvedObject",
                type.reference(object).put("namespace", object.key().namespace()));
        return Request.create(ResourceType.EVENT, event);
    }
}
