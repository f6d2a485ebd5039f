package fairlead.manager.config;

import static java.util.Comparator.comparingInt;

import fairlead.api.Durations;
import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Yaml;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Checks a Configuration against {@code schema.yaml}. Each refusal is a sentence that starts with {@code subject}. */
record ConfigurationSchema(String subject) {
    private static final JsonNode SHAPES = load();

    /** Refuses the first unknown key or wrong type. */
    void check(JsonNode document) {
        check(document, shapeOf(document), "");
    }

    private JsonNode shapeOf(JsonNode document) {
        String kind = Json.text(document.path("kind"));
        if (!kind.equals("Configuration")) {
            String remedy = kind.equals("ConfigMap")
                    ? "Pass the file that the ConfigMap holds under \"data\"."
                    : "Set \"kind: Configuration\".";
            throw refusal("has %s. %s".formatted(describe("kind", kind), remedy));
        }
        String apiVersion = Json.text(document.path("apiVersion"));
        JsonNode versions = SHAPES.path("versions");
        if (!versions.has(apiVersion)) {
            throw refusal("has %s. Use %s."
                    .formatted(describe("apiVersion", apiVersion), String.join(" or ", versions.propertyNames())));
        }
        JsonNode shape = SHAPES.path("common").deepCopy();
        extend(shape, versions.path(apiVersion));
        return shape;
    }

    private static String describe(String key, String value) {
        return value.isEmpty() ? "no " + key : key + " " + value;
    }

    private static void extend(JsonNode shape, JsonNode additions) {
        if (!(shape instanceof ObjectNode mapping)) {
            extend(shape.get(0), additions.get(0));
            return;
        }
        for (Map.Entry<String, JsonNode> addition : additions.properties()) {
            JsonNode existing = mapping.putIfAbsent(addition.getKey(), addition.getValue());
            if (existing != null) {
                extend(existing, addition.getValue());
            }
        }
    }

    private void check(JsonNode value, JsonNode shape, String path) {
        if (value.isNull()) {
            return;
        }
        if (shape.isObject()) {
            expect(value.isObject(), value, path, "a mapping of keys to values");
            value.forEachEntry((key, field) -> checkField(key, field, shape, path));
        } else if (shape.isArray()) {
            expect(value.isArray(), value, path, "a list");
            for (int i = 0; i < value.size(); i++) {
                check(value.get(i), shape.get(0), path + "[" + i + "]");
            }
        } else {
            checkScalar(value, shape.asString(), path);
        }
    }

    private void checkField(String key, JsonNode value, JsonNode shape, String parent) {
        String prefix = parent.isEmpty() ? "" : parent + ".";
        JsonNode known = shape.path(shape.has("*") ? "*" : key);
        if (known.isMissingNode()) {
            throw refusal(
                    "has the unknown key %s. %s".formatted(prefix + key, suggest(key, shape.propertyNames(), prefix)));
        }
        check(value, known, prefix + key);
    }

    private void checkScalar(JsonNode value, String type, String path) {
        switch (type) {
            case "string" -> expect(value.isString(), value, path, "a string, in quotes");
            case "boolean" -> expect(value.isBoolean(), value, path, "true or false, without quotes");
            case "integer" -> expect(value.canConvertToExactIntegral(), value, path, "a whole number, without quotes");
            case "number" -> expect(value.isNumber(), value, path, "a number, without quotes");
            case "quantity" -> expect(value.isNumber() || value.isString(), value, path, "a quantity such as 5Gi");
            case "duration" -> checkDuration(value, path);
            default -> throw new IllegalStateException("schema.yaml gives %s the type %s".formatted(path, type));
        }
    }

    private void checkDuration(JsonNode value, String path) {
        expect(value.isString(), value, path, "a duration with its unit, such as 1m30s");
        try {
            Durations.parse(value.asString());
        } catch (InvalidInputException e) {
            throw refusal("has a bad %s: %s".formatted(path, e.getMessage()));
        }
    }

    private void expect(boolean met, JsonNode value, String path, String expected) {
        if (!met) {
            String found = value.isObject() ? "a mapping" : value.isArray() ? "a list" : value.toString();
            throw refusal("sets %s to %s, which is the wrong type. Write %s.".formatted(path, found, expected));
        }
    }

    private static String suggest(String key, Collection<String> known, String prefix) {
        String nearest =
                known.stream().min(comparingInt(name -> distance(key, name))).orElseThrow();
        return distance(key, nearest) <= nearest.length() / 2
                ? "Did you mean %s? Correct or remove it.".formatted(prefix + nearest)
                : "Remove it, or check its indentation and the apiVersion. The keys there are %s."
                        .formatted(String.join(", ", known));
    }

    /** The Levenshtein distance, ignoring case. */
    private static int distance(String first, String second) {
        String from = first.toLowerCase(Locale.ROOT);
        String to = second.toLowerCase(Locale.ROOT);
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int[] above = row.clone();
            row[0] = i + 1;
            for (int j = 0; j < to.length(); j++) {
                int replaced = above[j] + (from.charAt(i) == to.charAt(j) ? 0 : 1);
                row[j + 1] = Math.min(replaced, Math.min(row[j], above[j + 1]) + 1);
            }
        }
        return row[to.length()];
    }

    private InvalidInputException refusal(String predicate) {
        return new InvalidInputException(subject + " " + predicate);
    }

    private static JsonNode load() {
        try (InputStream in = Objects.requireNonNull(ConfigurationSchema.class.getResourceAsStream("schema.yaml"))) {
            return Yaml.read(in.readAllBytes(), "schema.yaml");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
