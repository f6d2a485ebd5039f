package fairlead.api.kueue.schema;

import fairlead.api.Json;
import fairlead.api.kueue.ApiType;
import io.fabric8.generator.annotation.Default;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Walks a Java type beside the schema that fabric8 made of it, and adds what fabric8 leaves out. */
final class Schemas {
    private static final String LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
    private static final int MAX_CONDITIONS = 16;
    private static final String RULES = "x-kubernetes-validations";
    private static final JsonNode BUILT_IN_TYPES = new KubernetesSerialization()
            .unmarshal(Schemas.class.getResourceAsStream("built-in-types.yaml"), JsonNode.class);

    private Schemas() {}

    static void complete(ObjectNode schema, AnnotatedType type) {
        if (type instanceof AnnotatedParameterizedType container) {
            AnnotatedType[] arguments = container.getAnnotatedActualTypeArguments();
            String element = schema.has("items") ? "items" : "additionalProperties";
            complete(schema.withObjectProperty(element), arguments[arguments.length - 1]);
        } else if (type.getType() instanceof Class<?> plain) {
            completeClass(schema, plain);
        }
        if (type.isAnnotationPresent(ApiType.ObjectName.class)) {
            schema.put("maxLength", 253).put("pattern", "^%s(\\.%s)*$".formatted(LABEL, LABEL));
        }
        if (type.isAnnotationPresent(ApiType.DnsLabel.class)) {
            schema.put("maxLength", 63).put("pattern", "^%s$".formatted(LABEL));
        }
        if (type.isAnnotationPresent(ApiType.Timestamp.class)) {
            schema.put("format", "date-time");
        }
        dropRepeatedRules(schema);
    }

    static ObjectNode builtIn(String type) {
        return (ObjectNode) BUILT_IN_TYPES.required(type).deepCopy();
    }

    /** An annotation on a record component lands on both field and accessor, and fabric8 reads both. */
    static void dropRepeatedRules(ObjectNode schema) {
        if (schema.path(RULES) instanceof ArrayNode rules) {
            List<JsonNode> distinct = rules.valueStream().distinct().toList();
            rules.removeAll().addAll(distinct);
        }
    }

    static void completeClass(ObjectNode schema, Class<?> type) {
        if (BUILT_IN_TYPES.path(type.getSimpleName()) instanceof ObjectNode builtIn) {
            schema.retain("description").setAll(builtIn.deepCopy());
        } else if (type.isRecord()) {
            Set<String> required = new TreeSet<>(Json.texts(schema.path("required")));
            for (RecordComponent component : type.getRecordComponents()) {
                completeComponent(schema.withObject("/properties/" + component.getName()), component);
                if (needsValue(component)) {
                    required.add(component.getName());
                }
            }
            if (!required.isEmpty()) {
                Json.put(schema, "/required", required);
            }
        }
    }

    /** An absent list or map reads as empty, so it is required only where fabric8's annotation says so. */
    private static boolean needsValue(RecordComponent component) {
        return !component.getAnnotatedType().isAnnotationPresent(Nullable.class)
                && !component.getAccessor().isAnnotationPresent(Default.class)
                && !Set.of(List.class, Map.class).contains(component.getType());
    }

    private static void completeComponent(ObjectNode schema, RecordComponent component) {
        complete(schema, component.getAnnotatedType());
        ApiType.KeyedBy keys = component.getAnnotation(ApiType.KeyedBy.class);
        if (keys != null) {
            schema.put("x-kubernetes-list-type", "map");
            Arrays.stream(keys.value()).forEach(schema.putArray("x-kubernetes-list-map-keys")::add);
        } else if (component.getAnnotatedType() instanceof AnnotatedParameterizedType list
                && list.getAnnotatedActualTypeArguments()[0].getType().equals(Condition.class)) {
            schema.put("maxItems", MAX_CONDITIONS).put("x-kubernetes-list-type", "map");
            schema.putArray("x-kubernetes-list-map-keys").add("type");
        } else if (schema.has("items")) {
            schema.put(
                    "x-kubernetes-list-type", component.isAnnotationPresent(ApiType.Unique.class) ? "set" : "atomic");
        }
        if (component.isAnnotationPresent(ApiType.Atomic.class)) {
            schema.put("x-kubernetes-map-type", "atomic");
        }
        // fabric8 passes a default through its Java type, which turns the quantity 1 into "1" and fills in {}.
        Default fallback = component.getAccessor().getAnnotation(Default.class);
        if (fallback != null && Json.text(schema.path("type")).equals("string")) {
            schema.put("default", fallback.value());
        } else if (fallback != null) {
            schema.set("default", Json.MAPPER.readTree(fallback.value()));
        }
    }
}
