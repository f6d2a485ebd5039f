package fairlead.api.kueue.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.Yaml;
import fairlead.api.kueue.workload.WorkloadValidation;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads the YAML files that complete the generated schemas, and applies their patches. */
final class SchemaFiles {
    private static final Map<String, String> SHARED_RULES = Map.of(
            "HELD_QUOTA",
            WorkloadValidation.HELD_QUOTA,
            "EVERY_POD_SET_IS_ASSIGNED",
            WorkloadValidation.EVERY_POD_SET_IS_ASSIGNED,
            "CLASS_STAYS_SET_OR_UNSET",
            WorkloadValidation.CLASS_STAYS_SET_OR_UNSET,
            "CLASS_KIND_IS_FIXED",
            WorkloadValidation.CLASS_KIND_IS_FIXED,
            "POD_CLASS_IS_FIXED",
            WorkloadValidation.POD_CLASS_IS_FIXED,
            "QUEUE_IS_FIXED",
            WorkloadValidation.QUEUE_IS_FIXED,
            "TIME_LIMIT_IS_FIXED",
            WorkloadValidation.TIME_LIMIT_IS_FIXED);

    private SchemaFiles() {}

    static void patch(JsonNode target, JsonNode patch) {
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

    static JsonNode load(String file) {
        try (InputStream in = SchemaFiles.class.getResourceAsStream(file)) {
            String text = new String(in.readAllBytes(), UTF_8);
            for (Map.Entry<String, String> rule : SHARED_RULES.entrySet()) {
                text = text.replace("${" + rule.getKey() + "}", rule.getValue());
            }
            return Yaml.read(text.getBytes(UTF_8), file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
