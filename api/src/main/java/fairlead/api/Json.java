package fairlead.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Jobs are handled as JSON trees, so that fields Fairlead does not know survive the trip. */
public final class Json {
    public static final JsonMapper MAPPER = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .changeDefaultPropertyInclusion(all -> all.withValueInclusion(JsonInclude.Include.NON_NULL))
            .build();

    private Json() {}

    public static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    public static ObjectNode tree(Object value) {
        return MAPPER.valueToTree(value);
    }

    /** Reads a record from a node. An absent node reads as an empty object. */
    public static <T> T read(JsonNode node, Class<T> type) {
        return MAPPER.treeToValue(isAbsent(node) ? object() : node, type);
    }

    public static <T> List<T> readList(JsonNode array, Class<T> type) {
        return array.valueStream().map(item -> read(item, type)).toList();
    }

    /** The text of a node, or the empty string, which is what Kubernetes means by an absent one. */
    public static String text(JsonNode node) {
        return node.isValueNode() && !node.isNull() ? node.asString() : "";
    }

    public static Map<String, String> strings(JsonNode object) {
        Map<String, String> strings = new HashMap<>();
        object.properties().forEach(field -> strings.put(field.getKey(), text(field.getValue())));
        return FrozenMap.copyOf(strings);
    }

    public static boolean isAbsent(JsonNode node) {
        return node.isMissingNode() || node.isNull();
    }

    /** A number node that equals the one a parser would make, which is an int node wherever that fits. */
    public static JsonNode number(long value) {
        return value == (int) value
                ? MAPPER.getNodeFactory().numberNode((int) value)
                : MAPPER.getNodeFactory().numberNode(value);
    }

    public static void put(ObjectNode root, JsonPointer path, Object value) {
        root.withObject(path.head()).set(path.last().getMatchingProperty(), MAPPER.valueToTree(value));
    }

    public static void remove(ObjectNode root, JsonPointer path) {
        if (root.at(path.head()) instanceof ObjectNode parent) {
            parent.remove(path.last().getMatchingProperty());
        }
    }

    /** For record constructors: Kubernetes leaves an empty list out. */
    public static <T> List<T> orEmpty(@Nullable List<T> list) {
        return list == null ? List.of() : List.copyOf(list);
    }

    /** For record constructors: Kubernetes leaves an empty map out. Sorted, so that output is stable; free of nulls. */
    public static <V> Map<String, V> orEmpty(@Nullable Map<String, V> map) {
        return map == null ? Map.of() : FrozenMap.copyOf(map);
    }

    /**
     * The node with sorted fields, and without nulls and empty containers, which vary with how it was read and mean
     * nothing.
     */
    public static JsonNode canonical(JsonNode node) {
        if (node.isArray()) {
            return MAPPER.createArrayNode()
                    .addAll(node.valueStream().map(Json::canonical).toList());
        }
        if (node.isValueNode()) {
            return node;
        }
        ObjectNode sorted = object();
        for (String name : new TreeSet<>(node.propertyNames())) {
            JsonNode value = canonical(node.path(name));
            if (!value.isNull() && !(value.isContainer() && value.isEmpty())) {
                sorted.set(name, value);
            }
        }
        return sorted;
    }

    /** Whether applying a merge patch would leave the object unchanged. */
    public static boolean isPatched(JsonNode object, JsonNode patch) {
        if (patch.isObject()) {
            return patch.properties().stream()
                    .allMatch(field -> isPatched(object.path(field.getKey()), field.getValue()));
        }
        return isAbsent(object)
                ? patch.isNull() || (patch.isArray() && patch.isEmpty())
                : canonical(object).equals(canonical(patch));
    }

    /** The JSON merge patch (RFC 7386) that turns one object into another. */
    public static ObjectNode mergePatch(JsonNode from, JsonNode to) {
        ObjectNode patch = object();
        from.propertyNames().stream().filter(name -> !to.has(name)).forEach(patch::putNull);
        for (Map.Entry<String, JsonNode> field : to.properties()) {
            JsonNode old = from.path(field.getKey());
            JsonNode value = field.getValue();
            if (!old.equals(value)) {
                patch.set(field.getKey(), old.isObject() && value.isObject() ? mergePatch(old, value) : value);
            }
        }
        return patch;
    }
}
