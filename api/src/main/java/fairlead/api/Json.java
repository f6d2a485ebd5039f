package fairlead.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.MutableConfigOverride;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** Jobs are handled as JSON trees, so that fields Fairlead does not know survive the trip. */
public final class Json {
    public static final JsonMapper MAPPER = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .withConfigOverride(List.class, Json::readAbsentAsEmpty)
            .withConfigOverride(Map.class, Json::readAbsentAsEmpty)
            .changeDefaultPropertyInclusion(all -> all.withValueInclusion(JsonInclude.Include.NON_NULL))
            .build();

    private Json() {}

    /** Kubernetes leaves an empty list or map out. A null item is refused, so no record that is read holds one. */
    private static void readAbsentAsEmpty(MutableConfigOverride type) {
        type.setNullHandling(JsonSetter.Value.construct(Nulls.AS_EMPTY, Nulls.FAIL));
    }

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

    /** The text of a node; empty if the node is absent, since Kubernetes leaves an empty string out. */
    public static String text(JsonNode node) {
        return node.isValueNode() && !node.isNull() ? node.asString() : "";
    }

    public static List<String> texts(JsonNode array) {
        return array.valueStream().map(Json::text).toList();
    }

    public static Map<String, String> strings(JsonNode object) {
        Map<String, String> strings = new HashMap<>();
        object.properties().forEach(field -> strings.put(field.getKey(), text(field.getValue())));
        return FrozenMap.copyOf(strings);
    }

    public static boolean isAbsent(JsonNode node) {
        return node.isMissingNode() || node.isNull();
    }

    /** A number node that equals what the parser would make: an int node whenever the value fits. */
    public static JsonNode number(long value) {
        return value == (int) value
                ? MAPPER.getNodeFactory().numberNode((int) value)
                : MAPPER.getNodeFactory().numberNode(value);
    }

    /** Sets the field at a JSON pointer to a copy of the value, creating its parents. A missing node removes it. */
    public static void put(JsonNode root, String pointer, Object value) {
        if (value instanceof MissingNode) {
            remove(root, pointer);
        } else {
            JsonPointer path = JsonPointer.compile(pointer);
            root.withObject(path.head()).set(path.last().getMatchingProperty(), MAPPER.valueToTree(value));
        }
    }

    /** Removes the field at a JSON pointer, and returns its value or a missing node. */
    public static JsonNode remove(JsonNode root, String pointer) {
        JsonPointer path = JsonPointer.compile(pointer);
        JsonNode value = root.at(path);
        if (root.at(path.head()) instanceof ObjectNode parent) {
            parent.remove(path.last().getMatchingProperty());
        }
        return value;
    }

    /** An immutable copy, for record constructors. Null counts as empty. */
    public static <T> List<T> orEmpty(@Nullable List<T> list) {
        return list == null ? List.of() : List.copyOf(list);
    }

    /** An immutable copy, for record constructors, sorted so that output is stable. Null counts as empty. */
    public static <V> Map<String, V> orEmpty(@Nullable Map<String, V> map) {
        return map == null ? Map.of() : FrozenMap.copyOf(map);
    }

    /** The node with sorted fields, and without nulls and empty containers, which depend on how it was read. */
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
