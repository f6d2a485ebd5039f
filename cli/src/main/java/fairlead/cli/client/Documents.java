package fairlead.cli.client;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.schema.CoreSchema;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Reads YAML or JSON, however an editor saved it. */
public final class Documents {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final int MAX_CHARACTERS = 64 << 20;

    private Documents() {}

    /** Those that are not empty. What is malformed throws the parser's own exception, which may quote it. */
    public static List<JsonNode> read(byte[] content) throws IOException {
        var decoded = new StringWriter();
        try (Reader reader = new YamlUnicodeReader(new ByteArrayInputStream(content))) {
            reader.transferTo(decoded);
        }
        String text = decoded.toString();
        // JSON may be indented with tabs, which YAML may not. In neither does a string hold a bare one.
        if (text.stripLeading().startsWith("{")) {
            text = text.replace('\t', ' ');
        }
        LoadSettings settings = LoadSettings.builder()
                .setSchema(new CoreSchema())
                .setCodePointLimit(MAX_CHARACTERS)
                .build();
        List<JsonNode> documents = new ArrayList<>();
        new Load(settings).loadAllFromString(text).forEach(document -> documents.add(tree(document)));
        documents.removeIf(JsonNode::isNull);
        return documents;
    }

    /** By hand, since a mapper takes a tenth of a second to make its first serializer. */
    private static JsonNode tree(@Nullable Object value) {
        if (value instanceof Map<?, ?> map) {
            var object = NODES.objectNode();
            map.forEach((key, field) -> object.set(String.valueOf(key), tree(field)));
            return object;
        }
        if (value instanceof List<?> list) {
            return NODES.arrayNode().addAll(list.stream().map(Documents::tree).toList());
        }
        if (value instanceof Boolean truth) {
            return NODES.booleanNode(truth);
        }
        if (value instanceof Integer number) {
            return NODES.numberNode(number);
        }
        return value == null ? NODES.nullNode() : NODES.stringNode(value.toString());
    }
}
