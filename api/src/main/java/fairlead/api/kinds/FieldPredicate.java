package fairlead.api.kinds;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import java.util.List;
import java.util.Objects;
import tools.jackson.databind.JsonNode;

/**
 * A test on a job: whether a condition is True, whether a field has one of the values {@code in}, or, without values,
 * whether the field is set.
 */
public record FieldPredicate(String condition, String path, List<String> in, boolean not) {
    public FieldPredicate {
        condition = Objects.requireNonNullElse(condition, "");
        path = KindDescription.path("path", path);
        if (condition.isEmpty() == path.isEmpty()) {
            throw new InvalidInputException("a test needs either a condition or a path. Give exactly one.");
        }
    }

    /** False for an empty list, so that a description without {@code succeeded} tests never succeeds. */
    static boolean allHold(List<FieldPredicate> tests, JsonNode job) {
        return !tests.isEmpty() && tests.stream().allMatch(test -> test.matches(job) != test.not);
    }

    private boolean matches(JsonNode job) {
        if (!condition.isEmpty()) {
            return Conditions.of(job.path("status")).isTrue(condition);
        }
        JsonNode value = job.at(path);
        return in.isEmpty()
                ? value.isArray() || !value.isEmpty() || !Json.text(value).isEmpty()
                : in.contains(Json.text(value));
    }
}
