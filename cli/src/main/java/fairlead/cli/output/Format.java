package fairlead.cli.output;

import fairlead.api.Json;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;
import tools.jackson.dataformat.yaml.YAMLWriteFeature;

/** The values of {@code -o}. */
public enum Format {
    TEXT,
    WIDE,
    JSON,
    YAML;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Whether the output is for a program, and so goes through {@link #print}. */
    public boolean isData() {
        return this == JSON || this == YAML;
    }

    public void print(PrintWriter out, JsonNode data) {
        out.println(this == JSON ? json(data) : yaml(data).stripTrailing());
    }

    /** Manifests, in a form that kubectl applies. */
    public void printAll(PrintWriter out, List<? extends JsonNode> objects) {
        if (this == JSON) {
            print(out, list(objects));
            return;
        }
        for (JsonNode object : objects) {
            out.println("---");
            YAML.print(out, object);
        }
    }

    public static JsonNode list(List<? extends JsonNode> items) {
        ObjectNode list = Json.object().put("apiVersion", "v1").put("kind", "List");
        list.putArray("items").addAll(items);
        return list;
    }

    private static String json(JsonNode data) {
        var indenter = new DefaultIndenter("    ", "\n");
        Separators separators = Separators.createDefaultInstance()
                .withObjectNameValueSpacing(Separators.Spacing.AFTER)
                .withObjectEmptySeparator("")
                .withArrayEmptySeparator("");
        return Json.MAPPER
                .writer()
                .with(new DefaultPrettyPrinter(separators)
                        .withObjectIndenter(indenter)
                        .withArrayIndenter(indenter))
                .writeValueAsString(data);
    }

    /** Every string is quoted, because readers disagree on what {@code on}, {@code 1e3} or {@code 0o7} is. */
    static String yaml(JsonNode data) {
        return YAMLMapper.builder()
                .disable(YAMLWriteFeature.WRITE_DOC_START_MARKER, YAMLWriteFeature.SPLIT_LINES)
                .build()
                .writeValueAsString(data);
    }
}
