package fairlead.runtime.kube;

import fairlead.api.Json;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.TokenStreamContext;
import tools.jackson.core.util.JsonParserDelegate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Who has written the status shows whether a controller acts on a job, and the time shows whether the job ended before
 * it was deleted. The rest of managedFields is only bulk.
 */
final class ManagedFields {
    private static final Pattern FIELD_SET = Pattern.compile("(/object)?/metadata/managedFields/[0-9]+/fieldsV1");

    private ManagedFields() {}

    /** Reads an object, or a watch event that holds one. Its sets of fields, often half of it, are left empty. */
    static JsonNode readWithoutFieldSets(byte[] json) {
        try (JsonParser parser = new JsonParserDelegate(Json.MAPPER.createParser(json)) {
            @Override
            public @Nullable String nextName() {
                if (isExpectedStartObjectToken() && isFieldSet(streamReadContext())) {
                    delegate.skipChildren();
                    return null;
                }
                return delegate.nextName();
            }
        }) {
            return Json.MAPPER.readTree(parser);
        }
    }

    private static boolean isFieldSet(TokenStreamContext opened) {
        return "fieldsV1".equals(opened.getParent().currentName())
                && FIELD_SET.matcher(opened.pathAsPointer().toString()).matches();
    }

    static void keepStatusWriters(JsonNode object) {
        if (object.path("metadata").path("managedFields") instanceof ArrayNode managers) {
            managers.removeIf(entry -> !Json.text(entry.path("subresource")).equals("status"));
            managers.forEach(entry -> ((ObjectNode) entry).retain("manager", "subresource", "time"));
        }
    }
}
