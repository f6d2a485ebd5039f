package fairlead.agent.io;

import fairlead.api.Json;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Who has written the status shows whether a controller acts on a job. The rest of managedFields is only bulk. */
final class ManagedFields {
    private ManagedFields() {}

    static void keepStatusWriters(JsonNode object) {
        if (object.path("metadata").path("managedFields") instanceof ArrayNode managers) {
            managers.removeIf(entry -> !Json.text(entry.path("subresource")).equals("status"));
            managers.forEach(entry -> ((ObjectNode) entry).retain("manager", "subresource"));
        }
    }
}
