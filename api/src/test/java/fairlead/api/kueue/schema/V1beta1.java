package fairlead.api.kueue.schema;

import fairlead.api.Json;
import fairlead.api.kueue.Kueue;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Derives the v1beta1 entry of a CRD from its v1beta2 entry, by the differences in {@code v1beta1.yaml}. */
final class V1beta1 {
    private static final JsonNode DIFFERENCES = SchemaFiles.load("v1beta1.yaml");

    private V1beta1() {}

    static ObjectNode derive(String kind, ObjectNode v1beta2) {
        JsonNode differences = DIFFERENCES.path(kind);
        ObjectNode version = v1beta2.deepCopy()
                .put("name", Kueue.V1BETA1)
                .put("storage", false)
                .put("deprecated", true);
        Json.strings(differences.path("renamed")).forEach((from, to) -> rename(version, from, to));
        ObjectNode schema = version.withObject("/schema/openAPIV3Schema");
        SchemaFiles.patch(version, differences.path("version"));
        SchemaFiles.patch(schema, differences.path("schema"));
        SchemaFiles.patch(schema.at("/properties/spec"), differences.path("spec"));
        SchemaFiles.patch(schema.at("/properties/status"), differences.path("status"));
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
}
