package fairlead.api.nodes;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import fairlead.api.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One expression of a label selector or a node selector. */
public record Requirement(String key, Operator operator, List<String> values) {
    public enum Operator {
        IN("In"),
        NOT_IN("NotIn"),
        EXISTS("Exists"),
        DOES_NOT_EXIST("DoesNotExist"),
        GT("Gt"),
        LT("Lt"),
        /** Stands for any operator that Kubernetes does not have. It matches nothing. */
        INVALID("Invalid");

        private final String text;

        Operator(String text) {
            this.text = text;
        }

        @JsonCreator
        public static Operator of(String text) {
            return Stream.of(values())
                    .filter(known -> known.text.equals(text))
                    .findFirst()
                    .orElse(INVALID);
        }

        @JsonValue
        @Override
        public String toString() {
            return text;
        }
    }

    public Requirement {
        Objects.requireNonNull(key, "key");
        Objects.requireNonNull(operator, "operator");
        values = Json.orEmpty(values);
    }

    public static List<Requirement> parseAll(JsonNode expressions) {
        return expressions
                .valueStream()
                .map(expression -> new Requirement(
                        Json.text(expression.path("key")),
                        Operator.of(Json.text(expression.path("operator"))),
                        Json.texts(expression.path("values"))))
                .toList();
    }

    /** Reads a label selector: its {@code matchLabels} and {@code matchExpressions}, all of which must hold. */
    public static List<Requirement> parseSelector(JsonNode selector) {
        List<Requirement> all = new ArrayList<>(parseAll(selector.path("matchExpressions")));
        Json.strings(selector.path("matchLabels"))
                .forEach((key, value) -> all.add(new Requirement(key, Operator.IN, List.of(value))));
        return List.copyOf(all);
    }

    public static boolean allMatch(List<Requirement> requirements, Map<String, String> labels) {
        return requirements.stream().allMatch(requirement -> requirement.matches(labels.get(requirement.key)));
    }

    private boolean matches(@Nullable String actual) {
        return switch (operator) {
            case IN -> actual != null && values.contains(actual);
            case NOT_IN -> actual == null || !values.contains(actual);
            case EXISTS -> actual != null;
            case DOES_NOT_EXIST -> actual == null;
            case GT -> compare(actual) > 0;
            case LT -> compare(actual) < 0;
            case INVALID -> false;
        };
    }

    /** Zero also when either side is not an integer, which satisfies neither Gt nor Lt. */
    private int compare(@Nullable String actual) {
        try {
            return actual == null || values.size() != 1
                    ? 0
                    : Long.compare(Long.parseLong(actual), Long.parseLong(values.get(0)));
        } catch (NumberFormatException notAnInteger) {
            return 0;
        }
    }
}
