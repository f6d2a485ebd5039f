package fairlead.api.kueue.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.Json;
import fairlead.api.Yaml;
import fairlead.api.kueue.Kueue;
import fairlead.api.kueue.workload.WorkloadValidation;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Derives the v1beta1 entry of a CRD from its v1beta2 entry, by the differences in {@code v1beta1.yaml}. */
final class V1beta1 {
    private static final Map<String, String> SHARED_RULES = Map.of(
            "HELD_QUOTA", WorkloadValidation.HELD_QUOTA,
            "EVERY_POD_SET_IS_ASSIGNED", WorkloadValidation.EVERY_POD_SET_IS_ASSIGNED,
            "QUEUE_IS_FIXED", WorkloadValidation.QUEUE_IS_FIXED,
            "TIME_LIMIT_IS_FIXED", WorkloadValidation.TIME_LIMIT_IS_FIXED);
    private static final JsonNode DIFFERENCES = load();

    private V1beta1() {}

    static ObjectNode derive(String kind, ObjectNode v1beta2) {
        JsonNode differences = DIFFERENCES.path(kind);
        ObjectNode version = v1beta2.deepCopy()
                .put("name", Kueue.V1BETA1)
                .put("storage", false)
                .put("deprecated", true);
        Json.strings(differences.path("renamed")).forEach((from, to) -> rename(version, from, to));
        ObjectNode schema = version.withObject("/schema/openAPIV3Schema");
        patch(version, differences.path("version"));
        patch(schema, differences.path("schema"));
        patch(schema.at("/properties/spec"), differences.path("spec"));
        patch(schema.at("/properties/status"), differences.path("status"));
        return version;
    }

    private static void rename(ObjectNode version, String from, String to) {
        Json.put(version, schemaOf(to), version.requiredAt(schemaOf(from)));
        Json.remove(version, schemaOf(from));
        for (JsonNode column : version.path("additionalPrinterColumns")) {
            if (Json.text(column.path("jsonPath")).equals("." + from)) {
                ((ObjectNode) column).put("jsonPath", "." + to);
            }
        }
    }

    private static String schemaOf(String field) {
        return "/schema/openAPIV3Schema/properties/" + field.replace(".", "/properties/");
    }

    private static void patch(JsonNode target, JsonNode patch) {
        patch.forEachEntry((key, value) -> {
            ObjectNode object = (ObjectNode) target;
            if (key.equals("builtIn")) {
                object.setAll(Schemas.builtIn(value.asString()));
            } else if (value.isNull()) {
                object.required(key);
                object.remove(key);
            } else if (value.isObject()) {
                patch(object.withObjectProperty(key), value);
            } else if (key.equals("minimum")) {
                // fabric8 writes bounds as doubles.
                object.put(key, value.asDouble());
            } else {
                object.set(key, value);
            }
        });
    }

    private static JsonNode load() {
        try (InputStream in = V1beta1.class.getResourceAsStream("v1beta1.yaml")) {
            String text = new String(in.readAllBytes(), UTF_8);
            for (Map.Entry<String, String> rule : SHARED_RULES.entrySet()) {
                text = text.replace("${" + rule.getKey() + "}", rule.getValue());
            }
            return Yaml.read(text.getBytes(UTF_8), "v1beta1.yaml");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
