package fairlead.api.kube;

import fairlead.api.Json;
import fairlead.api.Problem;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** An object's conditions, kept as JSON so that other controllers' conditions pass through unchanged. */
public final class Conditions {
    private final ArrayNode items;

    private Conditions(ArrayNode items) {
        this.items = items;
    }

    public static Conditions of(JsonNode status) {
        return new Conditions(
                status.path("conditions") instanceof ArrayNode items ? items : Json.MAPPER.createArrayNode());
    }

    /** Kubernetes stores whole seconds, so a finer time would differ from the stored value. */
    public static String timestamp(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    public boolean has(String type) {
        return !find(type).isMissingNode();
    }

    public boolean isTrue(String type) {
        return Json.text(find(type).path("status")).equals("True");
    }

    public String reason(String type) {
        return Json.text(find(type).path("reason"));
    }

    public String message(String type) {
        return Json.text(find(type).path("message"));
    }

    public Problem why(String type) {
        return new Problem(reason(type), message(type));
    }

    /** When the condition's status last changed; the epoch if there is no such condition. */
    public Instant since(String type) {
        return instant(Json.text(find(type).path("lastTransitionTime")));
    }

    /** Reads a timestamp that an API server has accepted. An absent or malformed timestamp reads as the epoch. */
    public static Instant instant(@Nullable String timestamp) {
        return timestamp == null ? Instant.EPOCH : parseTime(timestamp).orElse(Instant.EPOCH);
    }

    /** Empty if the timestamp is absent or malformed, which it can be where a CRD does not check the format. */
    public static Optional<Instant> parseTime(String timestamp) {
        try {
            return timestamp.isEmpty() ? Optional.empty() : Optional.of(Instant.parse(timestamp));
        } catch (DateTimeParseException malformed) {
            return Optional.empty();
        }
    }

    /** The condition of this type, or a missing node. */
    public JsonNode find(String type) {
        for (JsonNode item : items) {
            if (Json.text(item.path("type")).equals(type)) {
                return item;
            }
        }
        return MissingNode.getInstance();
    }

    /** Sets a condition. Its transition time moves only when its status does. */
    public Conditions with(String type, boolean status, Problem why, Instant now) {
        return with(condition(type, status, why, now));
    }

    /** As {@link #with(String, boolean, Problem, Instant)}, noting the generation that was observed. */
    public Conditions with(String type, boolean status, Problem why, Meta observed, Instant now) {
        return with(condition(type, status, why, now).set("observedGeneration", Json.number(observed.generation())));
    }

    private ObjectNode condition(String type, boolean status, Problem why, Instant now) {
        JsonNode since = isTrue(type) == status ? find(type).get("lastTransitionTime") : null;
        return Json.object()
                .put("type", type)
                .put("status", status ? "True" : "False")
                .put("reason", why.reason())
                .put("message", why.message())
                .put("lastTransitionTime", since == null ? timestamp(now) : Json.text(since));
    }

    public Conditions with(JsonNode condition) {
        String type = Json.text(condition.path("type"));
        ArrayNode next = items.arrayNode();
        items.forEach(item -> next.add(Json.text(item.path("type")).equals(type) ? condition : item));
        return new Conditions(has(type) ? next : next.add(condition));
    }

    public Conditions without(String type) {
        return new Conditions(items.arrayNode()
                .addAll(items)
                .removeIf(item -> Json.text(item.path("type")).equals(type)));
    }

    public ArrayNode toJson() {
        return items.deepCopy();
    }
}
