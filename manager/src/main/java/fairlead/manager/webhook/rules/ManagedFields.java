package fairlead.manager.webhook.rules;

import fairlead.api.Json;
import fairlead.api.Names;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads and edits an object's managedFields, which the API server updates before it calls a webhook. */
public final class ManagedFields {
    static final String PATH = "/metadata/managedFields";
    /** The operation of a server-side apply. */
    static final String APPLY = "Apply";
    /** The operation of every other write. */
    static final String UPDATE = "Update";

    private ManagedFields() {}

    /** The fields that a field manager owns by this operation, or a missing node. */
    static JsonNode fieldsOf(JsonNode object, String manager, String operation) {
        return entries(object)
                .filter(entry -> isOf(entry, manager) && has(entry, operation))
                .map(entry -> entry.path("fieldsV1"))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    static boolean haveChangedForOthers(String manager, JsonNode before, JsonNode after) {
        Predicate<JsonNode> others = entry -> !isOf(entry, manager);
        return !entries(before)
                .filter(others)
                .toList()
                .equals(entries(after).filter(others).toList());
    }

    static boolean include(JsonNode fields, String pointer) {
        return !fields.at(pointer.replace("/", "/f:")).isMissingNode();
    }

    /** How many leaf fields of the spec a field set has. */
    static long countInSpec(JsonNode fields) {
        return fields.has("f:spec") ? leaves(fields.path("f:spec")) : 0;
    }

    /**
     * Undoes the change of ownership that a write of the manager causes. A writer takes over each field that it
     * changes, and the next server-side apply of the unchanged manifest would then conflict.
     */
    public static ObjectNode afterManagersWrite(JsonNode before, ObjectNode job) {
        List<JsonNode> owners = Stream.concat(
                        entries(before).filter(entry -> has(entry, APPLY)),
                        entries(job).filter(entry -> !has(entry, APPLY) && !isOf(entry, Names.FIELD_MANAGER)))
                .toList();
        ObjectNode result = job.deepCopy();
        result.withArray(PATH).removeAll().addAll(owners);
        return result;
    }

    private static long leaves(JsonNode fields) {
        // The key "." stands for the parent itself.
        return Math.max(
                1,
                fields.propertyStream()
                        .filter(field -> !field.getKey().equals("."))
                        .mapToLong(field -> leaves(field.getValue()))
                        .sum());
    }

    private static Stream<JsonNode> entries(JsonNode object) {
        return object.at(PATH).valueStream();
    }

    private static boolean isOf(JsonNode entry, String manager) {
        return Json.text(entry.path("manager")).equals(manager) && !entry.has("subresource");
    }

    private static boolean has(JsonNode entry, String operation) {
        return Json.text(entry.path("operation")).equals(operation);
    }
}
