package fairlead.manager.webhook.queues;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kube.Meta;
import fairlead.api.nodes.NodeTaint;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Collects what is wrong with an object. A sentence holds names and values but no list index, so it is its own identity. */
final class FieldErrors {
    private static final String NAME = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
    private static final Pattern LABEL_VALUE = Pattern.compile("(" + NAME + ")?");
    private static final Pattern LABEL_KEY = Pattern.compile(
            "((?=[^/]{1,253}/)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?" + NAME);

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

    /** What the parser makes of a value, or nothing if it refuses. */
    <T> Optional<T> parse(String where, Supplier<T> parser) {
        try {
            return Optional.of(parser.get());
        } catch (InvalidInputException e) {
            add(where, Text.cause(e));
            return Optional.empty();
        }
    }

    /** Gives the reader one annotation at a time, so that one fault hides no other. Its refusal names the annotation. */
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
        if (!LABEL_KEY.matcher(key).matches()) {
            add(
                    where,
                    "\"%s\" is not a valid name. Use up to 63 letters, digits, '-', '_' and '.', after an optional prefix such as example.com/."
                            .formatted(key));
        }
    }

    void checkValue(String where, String value) {
        if (!LABEL_VALUE.matcher(value).matches()) {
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
