package fairlead.api.kueue;

import fairlead.api.Json;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Makes objects from a schema, so that a field added to the model is converted in tests without anyone listing it. */
final class RandomObjects {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private final Random random;

    RandomObjects(long seed) {
        random = new Random(seed);
    }

    ObjectNode object(JsonNode schema) {
        ObjectNode object = Json.object();
        schema.path("properties").forEachEntry((name, field) -> {
            boolean required =
                    schema.path("required").valueStream().map(Json::text).anyMatch(name::equals);
            if (required || random.nextInt(5) > 0) {
                object.set(name, field(name, field));
            }
        });
        if (schema.has("additionalProperties")) {
            object.set(word(), value(schema.path("additionalProperties")));
        }
        return object;
    }

    /** Three fields have rules that their structure does not show. */
    private JsonNode field(String name, JsonNode schema) {
        return switch (name) {
            case "clusterSource" -> object(schema, random.nextBoolean() ? "kubeConfig" : "clusterProfileRef");
            case "priorityClassRef" -> priorityClassRef();
            case "topologyAssignment" ->
                topologyAssignment(schema.path("properties").has("slices"));
            default -> value(schema);
        };
    }

    private ObjectNode object(JsonNode schema, String onlyField) {
        return Json.object().set(onlyField, value(schema.path("properties").path(onlyField)));
    }

    private JsonNode value(JsonNode schema) {
        if (schema.has("enum")) {
            return schema.path("enum").get(random.nextInt(schema.path("enum").size()));
        }
        return switch (Json.text(schema.path("type"))) {
            case "object" -> object(schema);
            case "array" -> array(1 + random.nextInt(3), () -> value(schema.path("items")));
            case "string" -> NODES.stringNode(word());
            case "boolean" -> NODES.booleanNode(random.nextBoolean());
            default -> NODES.numberNode(random.nextInt(100));
        };
    }

    private ObjectNode priorityClassRef() {
        ObjectNode reference = Json.object().put("name", word());
        return random.nextBoolean()
                ? reference.put("group", "kueue.x-k8s.io").put("kind", "WorkloadPriorityClass")
                : reference.put("group", "scheduling.k8s.io").put("kind", "PriorityClass");
    }

    ObjectNode topologyAssignment(boolean sliced) {
        int levels = 1 + random.nextInt(3);
        ObjectNode assignment = Json.object().set("levels", words(levels));
        assignment.set(
                "domains",
                array(
                        random.nextInt(4),
                        () -> Json.object().put("count", 1 + random.nextInt(2)).set("values", words(levels))));
        if (sliced) {
            TopologyEncoding.domainsToSlices(assignment);
        }
        return assignment;
    }

    private ArrayNode words(int count) {
        return array(count, () -> NODES.stringNode(word()));
    }

    /** From two letters, so that words often share a start, an end or both. */
    private String word() {
        return random.ints(1 + random.nextInt(4), 'a', 'c')
                .mapToObj(Character::toString)
                .collect(Collectors.joining());
    }

    private static ArrayNode array(int size, Supplier<JsonNode> item) {
        ArrayNode array = NODES.arrayNode();
        while (array.size() < size) {
            array.add(item.get());
        }
        return array;
    }
}
