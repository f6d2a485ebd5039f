package fairlead.api.kueue.schema;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.kueue.Kueue;
import io.fabric8.crdv2.generator.v1.JsonSchema;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The CRDs of the kinds in {@code kinds.yaml}. Their schemas are what fabric8 makes of the records, completed. */
public final class Crds {
    private static final String HEADER = "# Generated from the model in api/. Change that, then run `make generate`.\n";

    private static final JsonNode KINDS = SchemaFiles.load("kinds.yaml");

    private Crds() {}

    public static List<ObjectNode> all() {
        return KINDS.propertyStream()
                .map(kind -> crd(kind.getKey(), kind.getValue()))
                .toList();
    }

    /** The text of each CRD, by file name. */
    static Map<String, String> files() {
        Map<String, String> files = new TreeMap<>();
        for (ObjectNode crd : all()) {
            String name =
                    "%s_%s.yaml".formatted(Json.text(crd.at("/spec/group")), Json.text(crd.at("/spec/names/plural")));
            files.put(name, HEADER + yaml(crd));
        }
        return files;
    }

    private static ObjectNode crd(String kind, JsonNode entry) {
        String group = entry.path("group").asString(Kueue.GROUP);
        ObjectNode crd =
                ResourceType.CRD.newObject(ObjectKey.cluster(Json.text(entry.at("/names/plural")) + "." + group));
        ObjectNode spec = crd.putObject("spec")
                .put("group", group)
                .put("scope", entry.path("scope").asString("Cluster"));
        spec.set("names", entry.required("names").deepCopy());
        spec.withObjectProperty("names").put("kind", kind).put("singular", kind.toLowerCase(Locale.ROOT));
        ObjectNode stored = storedVersion(kind, entry);
        ArrayNode versions = spec.putArray("versions").add(stored);
        if (group.equals(Kueue.GROUP)) {
            versions.add(V1beta1.derive(kind, stored));
            convertByWebhook(crd);
        }
        return crd;
    }

    /** Set from the start: until it is, the API server would store a v1beta1 object by dropping its renamed fields. */
    private static void convertByWebhook(ObjectNode crd) {
        ObjectNode webhook =
                crd.withObject("/spec/conversion").put("strategy", "Webhook").putObject("webhook");
        webhook.putArray("conversionReviewVersions").add("v1");
        webhook.withObject("/clientConfig/service")
                .put("namespace", "fairlead-system")
                .put("name", "fairlead-manager")
                .put("path", "/convert")
                .put("port", 443);
    }

    private static ObjectNode storedVersion(String kind, JsonNode entry) {
        ObjectNode version = Json.object()
                .put("name", entry.path("version").asString(Kueue.V1BETA2))
                .put("served", true)
                .put("storage", true);
        Json.put(version, "/selectableFields", entry.path("selectableFields"));
        for (JsonNode column : entry.path("columns")) {
            version.withArrayProperty("additionalPrinterColumns")
                    .addObject()
                    .put("type", "string")
                    .put("priority", 0)
                    .setAll((ObjectNode) column);
        }
        ObjectNode root = version.withObject("/schema/openAPIV3Schema")
                .put("type", "object")
                .set("description", entry.required("description"));
        if (entry.has("spec")) {
            Json.put(root, "/properties/spec", schemaOf(entry.path("spec"), "The settings of this " + kind + "."));
        }
        if (entry.has("status")) {
            Json.put(
                    root,
                    "/properties/status",
                    schemaOf(entry.path("status"), "The last observed state of this " + kind + "."));
            version.withObject("/subresources/status");
        }
        SchemaFiles.patch(root, entry.path("schema"));
        return version;
    }

    private static ObjectNode schemaOf(JsonNode recordName, String description) {
        try {
            Class<?> type = Class.forName("fairlead.api." + recordName.asString());
            ObjectNode schema = Json.tree(JsonSchema.from(type)).put("description", description);
            Schemas.completeClass(schema, type);
            Schemas.dropRepeatedRules(schema);
            return schema;
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException("kinds.yaml names a record that does not exist", e);
        }
    }

    private static String yaml(ObjectNode crd) {
        // Strings stay quoted: with minimal quotes, fabric8 writes a condition's "True" as a boolean.
        return new KubernetesSerialization().asYaml(sorted(crd));
    }

    /** With sorted keys the text does not depend on the order in which a JVM lists a class's members. */
    private static JsonNode sorted(JsonNode node) {
        if (node.isArray()) {
            return Json.MAPPER
                    .createArrayNode()
                    .addAll(node.valueStream().map(Crds::sorted).toList());
        }
        if (node.isObject()) {
            ObjectNode object = Json.object();
            node.propertyNames().stream().sorted().forEach(name -> object.set(name, sorted(node.get(name))));
            return object;
        }
        return node;
    }
}
