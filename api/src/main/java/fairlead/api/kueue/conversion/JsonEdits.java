package fairlead.api.kueue.conversion;

import fairlead.api.Json;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Edits by JSON pointer that do nothing when there is nothing to edit. */
final class JsonEdits {
    private JsonEdits() {}

    /** Removes a field and returns its value, or a missing node. */
    static JsonNode take(JsonNode root, String pointer) {
        JsonPointer field = JsonPointer.compile(pointer);
        JsonNode value = root.at(field);
        if (root.at(field.head()) instanceof ObjectNode parent) {
            parent.remove(field.last().getMatchingProperty());
        }
        return value;
    }

    /** Sets a field, and makes the objects above it, unless the value is absent. */
    static void put(JsonNode root, String pointer, JsonNode value) {
        if (!Json.isAbsent(value)) {
            JsonPointer field = JsonPointer.compile(pointer);
            root.withObject(field.head()).set(field.last().getMatchingProperty(), value);
        }
    }

    static void move(JsonNode root, String from, String to) {
        put(root, to, take(root, from));
    }
}
