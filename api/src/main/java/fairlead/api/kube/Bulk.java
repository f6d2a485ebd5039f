package fairlead.api.kube;

import fairlead.api.Json;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What makes a job large: long commands, arguments and environments, which Fairlead passes on and hardly ever reads. As a
 * tree they take several times their size. The results here share their other parts with the objects that they were made from.
 */
public final class Bulk {
    /** Anything smaller is left as it is, so an ordinary job costs only a look at its size. */
    public static final int MIN_BYTES = 16 << 10;

    private static final Set<String> FIELDS = Set.of("command", "args", "env");

    /** The long strings that some object still uses. */
    private static final Map<JsonNode, WeakReference<JsonNode>> STRINGS = new WeakHashMap<>();

    private Bulk() {}

    /** Roughly the size as JSON, without writing or unpacking anything. */
    public static int sizeOf(JsonNode node) {
        if (node instanceof PackedArray packed) {
            return packed.jsonBytes();
        }
        int bytes = node.isString() ? node.stringValue().length() + 3 : 3;
        if (node.isObject()) {
            for (Map.Entry<String, JsonNode> field : node.properties()) {
                bytes += field.getKey().length() + 3 + sizeOf(field.getValue());
            }
        } else if (node.isArray()) {
            for (JsonNode item : node) {
                bytes += sizeOf(item);
            }
        }
        return bytes;
    }

    public static boolean isPacked(JsonNode node) {
        return node instanceof PackedArray;
    }

    /**
     * An equal object whose bulk is compressed, and can be changed only in a deep copy. Equal bulk and equal long strings are
     * kept once, as for a job, its pod templates and its Workload.
     */
    public static ObjectNode packed(ObjectNode object) {
        return (ObjectNode) replace(object, array -> Optional.of(PackedArray.of(array)));
    }

    /** The object without its bulk, for a reader that never writes it back. Its status stays whole, since that is passed on. */
    public static ObjectNode dropped(ObjectNode object) {
        if (sizeOf(object) < MIN_BYTES) {
            return object;
        }
        ObjectNode rest = (ObjectNode) replace(object, array -> Optional.empty());
        return object.has("status") ? rest.set("status", object.path("status")) : rest;
    }

    private static JsonNode replace(JsonNode node, Function<ArrayNode, Optional<JsonNode>> bulk) {
        if (sizeOf(node) < MIN_BYTES) {
            return node;
        }
        if (node.isValueNode()) {
            return shared(node);
        }
        if (node.isArray()) {
            ArrayNode items = Json.MAPPER.createArrayNode();
            node.forEach(item -> items.add(replace(item, bulk)));
            return items;
        }
        ObjectNode fields = Json.object();
        node.forEachEntry((name, value) -> {
            if (FIELDS.contains(name) && value instanceof ArrayNode array && sizeOf(array) >= MIN_BYTES) {
                bulk.apply(array).ifPresent(replacement -> fields.set(name, replacement));
            } else {
                fields.set(name, replace(value, bulk));
            }
        });
        return fields;
    }

    private static synchronized JsonNode shared(JsonNode text) {
        JsonNode known =
                Optional.ofNullable(STRINGS.get(text)).map(WeakReference::get).orElse(null);
        if (known != null) {
            return known;
        }
        STRINGS.put(text, new WeakReference<>(text));
        return text;
    }
}
