package fairlead.api.kinds;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import java.util.List;
import java.util.Objects;
import tools.jackson.databind.JsonNode;

/**
 * A question about a job: is this condition True, does this field have one of these values, or, with no values,
 * is it set at all?
 */
public record FieldPredicate(String condition, String path, List<String> in, boolean not) {
    public FieldPredicate {
        condition = Objects.requireNonNullElse(condition, "");
        path = KindDescription.path("path", path);
        in = Json.orEmpty(in);
        if (condition.isEmpty() == path.isEmpty()) {
            throw new InvalidInputException("a test needs either a condition or a path. Give exactly one.");
        }
    }

    /** False for no tests at all. */
    static boolean allHold(List<FieldPredicate> tests, JsonNode job) {
        return !tests.isEmpty() && tests.stream().allMatch(test -> test.asks(job) != test.not);
    }

    private boolean asks(JsonNode job) {
        if (!condition.isEmpty()) {
            return Conditions.of(job.path("status")).isTrue(condition);
        }
        JsonNode value = job.at(path);
        return in.isEmpty()
                ? value.isArray() || !value.isEmpty() || !Json.text(value).isEmpty()
                : in.contains(Json.text(value));
    }
}
