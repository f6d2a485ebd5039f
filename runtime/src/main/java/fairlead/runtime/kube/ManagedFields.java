package fairlead.runtime.kube;

import fairlead.api.Json;
import fairlead.api.kube.OversizedJson;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.TokenStreamContext;
import tools.jackson.core.util.JsonParserDelegate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Parses the API server's answers without the bulk of their managedFields. The writers of the status are kept: their
 * names show whether a controller acts on a job, and their times show whether the job ended before it was deleted.
 */
final class ManagedFields {
    private static final Pattern FIELD_SET = Pattern.compile("(/object)?/metadata/managedFields/[0-9]+/fieldsV1");

    private ManagedFields() {}

    /** Gives a missing node for a body that is not JSON. The parser's message is dropped, since it may quote a Secret. */
    static JsonNode parse(byte @Nullable [] body) {
        try {
            return body == null
                    ? MissingNode.getInstance()
                    : OversizedJson.read(body, ManagedFields::readWithoutFieldSets);
        } catch (JacksonException notFromAnApiServer) {
            return MissingNode.getInstance();
        }
    }

    /** Reads an object or a watch event, and skips the fieldsV1 sets, which are often half of the bytes. */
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
            return Objects.requireNonNullElse(Json.MAPPER.readTree(parser), MissingNode.getInstance());
        }
    }

    private static boolean isFieldSet(TokenStreamContext opened) {
        return "fieldsV1".equals(opened.getParent().currentName())
                && FIELD_SET.matcher(opened.pathAsPointer().toString()).matches();
    }

    static ObjectNode keepStatusWriters(ObjectNode object) {
        if (object.path("metadata").path("managedFields") instanceof ArrayNode managers) {
            managers.removeIf(entry -> !Json.text(entry.path("subresource")).equals("status"));
            managers.forEach(entry -> ((ObjectNode) entry).retain("manager", "subresource", "time"));
        }
        return object;
    }
}
