package fairlead.api;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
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
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads YAML, and therefore JSON, as kubectl does, in bounded time and memory. Every error message starts with the
 * caller's {@code subject}. Jackson's YAML mapper is not used, because it reads an alias as the anchor's name and quotes
 * the input in its errors.
 */
public final class Yaml {
    /** What a Secret or a ConfigMap can hold. */
    public static final int MAX_BYTES = 1 << 20;

    /** How many values aliases may add to those that the text spells out. */
    private static final int MAX_EXPANSION = 100_000;

    private record Limits(int bytes, int depth, boolean mayQuoteInput) {
        static final Limits SETTINGS = new Limits(MAX_BYTES, 50, true);
        static final Limits SECRET = new Limits(MAX_BYTES, 50, false);

        /** Deep enough for any job that the webhook accepts, inside a List. */
        static final Limits MANIFESTS = new Limits(MAX_BYTES, 128, true);

        /** A user's kubeconfig may hold the certificates of hundreds of clusters. */
        static final Limits LOCAL_SECRET = new Limits(64 << 20, 50, false);
    }

    private final String subject;
    private final Limits limits;
    private int valuesLeft = MAX_EXPANSION;

    private Yaml(String subject, Limits limits) {
        this.subject = subject;
        this.limits = limits;
    }

    /** Reads a file that must hold exactly one mapping. */
    public static ObjectNode read(byte[] bytes, String subject) {
        return new Yaml(subject, Limits.SETTINGS).onlyMapping(bytes);
    }

    /** Like {@link #read}, but an error quotes nothing from the input, not even a key. */
    public static ObjectNode readSecret(byte[] bytes, String subject) {
        return new Yaml(subject, Limits.SECRET).onlyMapping(bytes);
    }

    /** Reads every document that is not empty. */
    public static List<JsonNode> readAll(byte[] bytes, String subject) {
        return new Yaml(subject, Limits.MANIFESTS).documents(bytes);
    }

    /** Like {@link #readAll}, for a user's own kubeconfig: it may take 64 MiB, and an error quotes nothing from it. */
    public static List<JsonNode> readAllSecret(byte[] bytes, String subject) {
        return new Yaml(subject, Limits.LOCAL_SECRET).documents(bytes);
    }

    private ObjectNode onlyMapping(byte[] bytes) {
        List<JsonNode> documents = documents(bytes);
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

    private List<JsonNode> documents(byte[] bytes) {
        if (bytes.length > limits.bytes()) {
            throw refusal("is larger than %d MiB. Check that it is the right file, and remove what is not needed."
                    .formatted(limits.bytes() >> 20));
        }
        // Keys that are not text are let through, so that the error for them can name their position.
        LoadSettings settings = LoadSettings.builder()
                .setSchema(new KubectlScalars())
                .setAllowNonScalarKeys(true)
                .setCodePointLimit(Integer.MAX_VALUE)
                .build();
        try (Reader reader = new YamlUnicodeReader(new ByteArrayInputStream(bytes))) {
            StringWriter decoded = new StringWriter();
            reader.transferTo(decoded);
            String text = separateJoinedFiles(decoded.toString());
            checkNesting(new Parse(settings).parseString(text));
            List<JsonNode> documents = new ArrayList<>();
            new Compose(settings).composeAllFromString(text).forEach(root -> documents.add(convert(root, "", 0)));
            documents.removeIf(JsonNode::isNull);
            return documents;
        } catch (IOException e) {
            throw refusal("is not UTF-8 text. Save it as UTF-8.");
        } catch (MarkedYamlEngineException e) {
            throw refusal(
                    "is not valid YAML%s%s. Look there for bad indentation or quotes, tabs and non-breaking spaces."
                            .formatted(at(e.getProblemMark()), limits.mayQuoteInput() ? ": " + e.getProblem() : ""));
        } catch (YamlEngineException | IllegalArgumentException e) {
            throw refusal("has control characters, a bad escape or too many YAML aliases. Write it out as plain YAML.");
        }
    }

    /**
     * kubectl accepts the output of cat and jq, in which each file keeps its byte order mark and JSON objects follow each
     * other without "---". Line numbers are preserved.
     */
    private static String separateJoinedFiles(String text) {
        return text.replaceAll("(?m)^\uFEFF", "").replaceAll("(?m)(\\}\\s*+)^\\{", "$1--- {");
    }

    /** SnakeYAML's composer overflows the stack on deep nesting, and loops forever on a mapping that merges itself. */
    private void checkNesting(Iterable<Event> events) {
        Deque<Optional<Anchor>> enclosing = new ArrayDeque<>();
        for (Event event : events) {
            valuesLeft++;
            if (event instanceof CollectionStartEvent start) {
                enclosing.push(start.getAnchor());
            } else if (event instanceof CollectionEndEvent) {
                enclosing.pop();
            }
            boolean cycle = event instanceof AliasEvent alias && enclosing.contains(alias.getAnchor());
            if (cycle || enclosing.size() > limits.depth()) {
                throw tooComplex();
            }
        }
    }

    private JsonNode convert(Node node, String path, int depth) {
        if (--valuesLeft < 0 || depth > limits.depth()) {
            throw tooComplex();
        }
        if (node instanceof MappingNode mapping) {
            return mapping(mapping, path, depth);
        }
        if (node instanceof SequenceNode sequence) {
            ArrayNode array = Json.MAPPER.createArrayNode();
            sequence.getValue().forEach(item -> array.add(convert(item, path + "[" + array.size() + "]", depth + 1)));
            return array;
        }
        return KubectlScalars.toJson((ScalarNode) node);
    }

    private ObjectNode mapping(MappingNode mapping, String path, int depth) {
        ObjectNode object = Json.object();
        for (NodeTuple entry : mapping.getValue()) {
            Optional<Mark> place = entry.getKeyNode().getStartMark();
            if (!(entry.getKeyNode() instanceof ScalarNode key)) {
                throw refusal("has a key that is not text%s. Fill in or quote the braces there.".formatted(at(place)));
            }
            String keyPath = limits.mayQuoteInput() ? (path.isEmpty() ? "" : path + ".") + key.getValue() : "a key";
            if (object.has(key.getValue())) {
                throw refusal("sets %s a second time%s. Keep one of the two.".formatted(keyPath, at(place)));
            }
            object.set(key.getValue(), convert(entry.getValueNode(), keyPath, depth + 1));
        }
        return object;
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
