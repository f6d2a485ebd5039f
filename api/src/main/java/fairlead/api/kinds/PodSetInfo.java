package fairlead.api.kinds;

import fairlead.api.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** What Fairlead adds to the pods of one pod set. It never adds a scheduling gate: nothing would lift it. */
public record PodSetInfo(
        Map<String, String> labels,
        Map<String, String> annotations,
        Map<String, String> nodeSelector,
        List<JsonNode> tolerations) {

    /** Where a kind takes such additions: the objects that hold a pod's labels, and its selector. */
    public record Target(ObjectNode metadata, ObjectNode spec) {
        public static Target ofTemplate(ObjectNode template) {
            return new Target(template.withObjectProperty("metadata"), template.withObjectProperty("spec"));
        }
    }

    public PodSetInfo {
        labels = Json.orEmpty(labels);
        annotations = Json.orEmpty(annotations);
        nodeSelector = Json.orEmpty(nodeSelector);
        tolerations = Json.orEmpty(tolerations);
    }

    /** Tolerations without empty fields: an API server drops those, and what was injected must be found again to be undone. */
    public static JsonNode asStored(JsonNode tolerations) {
        JsonNode stored = tolerations.deepCopy();
        for (JsonNode toleration : stored) {
            if (toleration instanceof ObjectNode fields) {
                fields.removeIf(value -> Json.text(value).isEmpty());
            }
        }
        return stored;
    }

    public PodSetInfo withLabels(Map<String, String> more) {
        Map<String, String> all = new HashMap<>(labels);
        all.putAll(more);
        return new PodSetInfo(all, annotations, nodeSelector, tolerations);
    }

    /** Returns the part that was not there already, which is the part to take out again. */
    public PodSetInfo addTo(Target site) {
        List<JsonNode> added = new ArrayList<>();
        for (JsonNode toleration : tolerations) {
            ArrayNode present = site.spec().withArrayProperty("tolerations");
            if (present.valueStream().noneMatch(toleration::equals)) {
                present.add(toleration);
                added.add(toleration);
            }
        }
        return new PodSetInfo(
                add(site.metadata(), "labels", labels),
                add(site.metadata(), "annotations", annotations),
                add(site.spec(), "nodeSelector", nodeSelector),
                added);
    }

    public void removeFrom(Target site) {
        remove(site.metadata(), "labels", labels);
        remove(site.metadata(), "annotations", annotations);
        remove(site.spec(), "nodeSelector", nodeSelector);
        if (site.spec().get("tolerations") instanceof ArrayNode present) {
            present.removeIf(tolerations::contains);
            dropIfEmpty(site.spec(), "tolerations");
        }
    }

    private static Map<String, String> add(ObjectNode parent, String field, Map<String, String> entries) {
        Map<String, String> added = new HashMap<>(entries);
        added.entrySet().removeAll(Json.strings(parent.path(field)).entrySet());
        added.keySet().stream()
                .sorted()
                .forEach(key -> parent.withObjectProperty(field).put(key, added.get(key)));
        return added;
    }

    private static void remove(ObjectNode parent, String field, Map<String, String> entries) {
        if (parent.get(field) instanceof ObjectNode present) {
            entries.forEach((key, value) -> {
                if (Json.text(present.path(key)).equals(value)) {
                    present.remove(key);
                }
            });
            dropIfEmpty(parent, field);
        }
    }

    private static void dropIfEmpty(ObjectNode parent, String field) {
        if (parent.path(field).isEmpty()) {
            parent.remove(field);
        }
    }
}
