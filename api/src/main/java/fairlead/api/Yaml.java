package fairlead.api;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.CoreSchema;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads YAML or JSON the way Kubernetes does, in bounded time and memory. Jackson's YAML
 * mapper would read an alias as its name, and quotes the input when it fails.
 */
public final class Yaml {
    /** What a Secret or a ConfigMap can hold. */
    public static final int MAX_BYTES = 1 << 20;

    private static final List<Character> UTF_16_MARKS = List.of((char) 0xFEFF, (char) 0xFFFE);
    private static final int MAX_DEPTH = 50;
    private static final int MAX_NODES = 100_000;
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    // Keys that are not text are let through, to be refused later with their position.
    private static final LoadSettings SETTINGS = LoadSettings.builder()
            .setSchema(new CoreSchema())
            .setAllowNonScalarKeys(true)
            .build();

    // Kubernetes reads YAML 1.1, where these words are booleans.
    private static final Pattern TRUE = Pattern.compile("true|True|TRUE|yes|Yes|YES|on|On|ON");
    private static final Pattern FALSE = Pattern.compile("false|False|FALSE|no|No|NO|off|Off|OFF");
    private static final Pattern INTEGER = Pattern.compile("[-+]?[0-9]{1,30}");
    private static final Pattern DECIMAL = Pattern.compile("[-+]?([0-9]++\\.?[0-9]*+|\\.[0-9]++)([eE][-+]?[0-9]++)?");

    private final String subject;
    private final boolean secret;
    private int nodes;

    private Yaml(String subject, boolean secret) {
        this.subject = subject;
        this.secret = secret;
    }

    /** One mapping. Each refusal is a sentence that starts with {@code subject}. */
    public static ObjectNode read(byte[] bytes, String subject) {
        return new Yaml(subject, false).document(bytes);
    }

    /** Like {@link #read}, but refusals repeat nothing from the input, not even a key. */
    public static ObjectNode readSecret(byte[] bytes, String subject) {
        return new Yaml(subject, true).document(bytes);
    }

    /** Every document that is not empty, whatever it holds. */
    public static List<JsonNode> readAll(byte[] bytes, String subject) {
        Yaml reader = new Yaml(subject, false);
        String text = reader.decode(bytes);
        return Optional.of(text).filter(Yaml::isJson).flatMap(Yaml::jsonValues).orElseGet(() -> reader.documents(text));
    }

    private ObjectNode document(byte[] bytes) {
        List<JsonNode> documents = documents(decode(bytes));
        if (documents.isEmpty()) {
            throw refusal("is empty. Check that it is the right file.");
        }
        if (documents.size() > 1) {
            throw refusal("holds %d YAML documents. Keep one.".formatted(documents.size()));
        }
        if (!(documents.get(0) instanceof ObjectNode root)) {
            throw refusal("is not a YAML mapping. Check that it is the right file, and not still in base64.");
        }
        return root;
    }

    private String decode(byte[] bytes) {
        if (bytes.length > MAX_BYTES) {
            throw refusal("is larger than 1 MiB. Check that it is the right file, and remove what is not needed.");
        }
        // Windows PowerShell writes UTF-16, behind a byte order mark.
        boolean wide =
                bytes.length > 1 && UTF_16_MARKS.contains(ByteBuffer.wrap(bytes).getChar());
        try {
            String text = (wide ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8)
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
            // Each of several files that were joined may have brought its own mark.
            return text.replaceAll("(?m)^\uFEFF", "");
        } catch (CharacterCodingException e) {
            throw refusal("is not UTF-8 text. Save it as UTF-8.");
        }
    }

    /** One value after another, as jq prints them, is no YAML. */
    private static Optional<List<JsonNode>> jsonValues(String text) {
        try {
            return Optional.of(Json.MAPPER
                    .readerFor(JsonNode.class)
                    .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .<JsonNode>readValues(text)
                    .readAll());
        } catch (JacksonException notJson) {
            return Optional.empty();
        }
    }

    private List<JsonNode> documents(String text) {
        // JSON may be indented with tabs, which the YAML scanner rejects.
        return compose(isJson(text) ? text.replace('\t', ' ') : text).stream()
                .map(node -> convert(node, "", 0))
                .filter(document -> !document.isNull())
                .toList();
    }

    private static boolean isJson(String text) {
        return text.stripLeading().startsWith("{") || text.stripLeading().startsWith("[");
    }

    private List<Node> compose(String text) {
        try {
            requireShallow(text);
            List<Node> documents = new ArrayList<>();
            new Compose(SETTINGS).composeAllFromString(text).forEach(documents::add);
            return documents;
        } catch (MarkedYamlEngineException e) {
            throw refusal(
                    "is not valid YAML%s%s. Look there for bad indentation or quotes, tabs and non-breaking spaces."
                            .formatted(at(e.getProblemMark()), secret ? "" : ": " + e.getProblem()));
        } catch (YamlEngineException | IllegalArgumentException e) {
            throw refusal("has control characters, a bad escape or too many YAML aliases. Write it out as plain YAML.");
        }
    }

    /** The composer overflows the stack on deep nesting, and spins for ever on a mapping that merges itself. */
    private void requireShallow(String text) {
        Deque<Optional<Anchor>> enclosing = new ArrayDeque<>();
        for (Event event : new Parse(SETTINGS).parseString(text)) {
            if (event instanceof CollectionStartEvent start) {
                enclosing.push(start.getAnchor());
            } else if (event instanceof CollectionEndEvent) {
                enclosing.pop();
            }
            boolean cycle = event instanceof AliasEvent alias && enclosing.contains(alias.getAnchor());
            if (cycle || enclosing.size() > MAX_DEPTH) {
                throw tooComplex();
            }
        }
    }

    private JsonNode convert(Node node, String path, int depth) {
        if (++nodes > MAX_NODES || depth > MAX_DEPTH) {
            throw tooComplex();
        }
        if (node instanceof MappingNode mapping) {
            return mapping(mapping, path, depth);
        }
        if (node instanceof SequenceNode sequence) {
            ArrayNode array = NODES.arrayNode();
            for (Node item : sequence.getValue()) {
                array.add(convert(item, path + "[" + array.size() + "]", depth + 1));
            }
            return array;
        }
        return scalar((ScalarNode) node);
    }

    private ObjectNode mapping(MappingNode mapping, String path, int depth) {
        ObjectNode object = Json.object();
        for (NodeTuple entry : mapping.getValue()) {
            Optional<Mark> place = entry.getKeyNode().getStartMark();
            if (!(entry.getKeyNode() instanceof ScalarNode key)) {
                throw refusal("has a key that is not text%s. Fill in or quote the braces there.".formatted(at(place)));
            }
            String keyPath = secret ? "a key" : path.isEmpty() ? key.getValue() : path + "." + key.getValue();
            if (object.has(key.getValue())) {
                throw refusal("sets %s a second time%s. Keep one of the two.".formatted(keyPath, at(place)));
            }
            object.set(key.getValue(), convert(entry.getValueNode(), keyPath, depth + 1));
        }
        return object;
    }

    private static JsonNode scalar(ScalarNode scalar) {
        String text = scalar.getValue();
        if (scalar.getTag().equals(Tag.NULL)) {
            return NODES.nullNode();
        }
        if (!scalar.isPlain()) {
            return NODES.stringNode(text);
        }
        if (TRUE.matcher(text).matches() || FALSE.matcher(text).matches()) {
            return NODES.booleanNode(TRUE.matcher(text).matches());
        }
        if (INTEGER.matcher(text).matches()) {
            return NODES.numberNode(new BigInteger(text));
        }
        return scalar.getTag().equals(Tag.FLOAT) && DECIMAL.matcher(text).matches()
                ? NODES.numberNode(Double.parseDouble(text))
                : NODES.stringNode(text);
    }

    private static String at(Optional<Mark> mark) {
        return mark.map(place -> " at line %d, column %d".formatted(place.getLine() + 1, place.getColumn() + 1))
                .orElse("");
    }

    private InvalidInputException tooComplex() {
        return refusal("nests too deeply or expands to too many values. Write it out as plain YAML, without aliases.");
    }

    private InvalidInputException refusal(String predicate) {
        return new InvalidInputException(subject + " " + predicate);
    }
}
