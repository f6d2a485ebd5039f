package fairlead.manager.webhook.rules;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Syntax;
import fairlead.api.nodes.NodeTaint;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/**
 * Collects an object's validation errors. A message names values but never a list index, so the same error has the same
 * text before and after an edit.
 */
final class FieldErrors {

    private final Set<String> sentences = new LinkedHashSet<>();

    List<String> all() {
        return List.copyOf(sentences);
    }

    void add(String sentence) {
        sentences.add(sentence);
    }

    void add(String where, String cause) {
        add("In %s, %s".formatted(where, cause));
    }

    /** Returns the parsed value, or records the parser's error and returns empty. */
    <T> Optional<T> parse(String where, Supplier<T> parser) {
        try {
            return Optional.of(parser.get());
        } catch (InvalidInputException e) {
            add(where, Text.cause(e));
            return Optional.empty();
        }
    }

    /** Passes the reader one annotation at a time, so that every bad annotation is reported. */
    void checkAnnotations(JsonNode object, Consumer<Map<String, String>> reader) {
        Meta.of(object).annotations().forEach((key, value) -> {
            try {
                reader.accept(Map.of(key, value));
            } catch (InvalidInputException e) {
                add(Text.cause(e));
            }
        });
    }

    /** For the key of a label or a taint, and for the name of a resource. */
    void checkKey(String where, String key) {
        if (!Syntax.QUALIFIED_NAME.matches(key)) {
            add(
                    where,
                    "\"%s\" is not a valid name. Use up to 63 letters, digits, '-', '_' and '.', after an optional prefix such as example.com/."
                            .formatted(key));
        }
    }

    void checkValue(String where, String value) {
        if (!Syntax.LABEL_VALUE.matches(value)) {
            add(
                    where,
                    "\"%s\" is not a label value. Use up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end."
                            .formatted(value));
        }
    }

    void checkLabels(String where, JsonNode labels) {
        Json.strings(labels).forEach((key, value) -> {
            checkKey(where, key);
            checkValue(where, value);
        });
    }

    void checkTaints(String where, JsonNode taints) {
        Set<String> seen = new HashSet<>();
        for (NodeTaint taint : NodeTaint.parseAll(taints)) {
            checkKey(where, taint.key());
            checkValue(where, taint.value());
            if (!seen.add(taint.key() + ":" + taint.effect())) {
                add(where, "%s is there twice with the effect %s. Keep one.".formatted(taint.key(), taint.effect()));
            }
        }
    }

    void checkSelector(String where, JsonNode selector) {
        checkLabels(where, selector.path("matchLabels"));
        for (JsonNode expression : selector.path("matchExpressions")) {
            String key = Json.text(expression.path("key"));
            String operator = Json.text(expression.path("operator"));
            JsonNode values = expression.path("values");
            checkKey(where, key);
            values.forEach(value -> checkValue(where, Json.text(value)));
            boolean takesValues = List.of("In", "NotIn").contains(operator);
            if (!takesValues && !List.of("Exists", "DoesNotExist").contains(operator)) {
                add(
                        where,
                        "%s has the operator \"%s\". Use In, NotIn, Exists or DoesNotExist.".formatted(key, operator));
            } else if (takesValues == values.isEmpty()) {
                add(
                        where,
                        "%s %s %s"
                                .formatted(
                                        key,
                                        operator,
                                        takesValues ? "has no values. List some." : "has values. Remove them."));
            }
        }
    }
}
