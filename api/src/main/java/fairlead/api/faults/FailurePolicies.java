package fairlead.api.faults;

import fairlead.api.Json;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * The podFailurePolicy of a Job, or those of a JobSet's child Jobs.
 *
 * @param rules by pod set; a Job's are under the empty name
 */
public record FailurePolicies(Map<String, JsonNode> rules) {
    public static final FailurePolicies NONE = new FailurePolicies(Map.of());

    private static final String RULES = "/spec/podFailurePolicy/rules";

    public enum Action {
        /** No rule matches. */
        NONE,
        /** The rules may look at exit codes, and the pod has none yet. */
        UNDECIDED,
        IGNORE,
        /** Count or FailIndex. */
        COUNT,
        FAIL_JOB
    }

    public static FailurePolicies of(JsonNode job) {
        Map<String, JsonNode> rules = new HashMap<>(Map.of("", job.at(RULES)));
        job.at("/spec/replicatedJobs")
                .forEach(each -> rules.put(Json.text(each.path("name")), each.at("/template" + RULES)));
        rules.values().removeIf(JsonNode::isEmpty);
        return rules.isEmpty() ? NONE : new FailurePolicies(rules);
    }

    /** As in the Job controller, the first rule that matches decides. */
    public Action actionFor(PodEnd pod) {
        JsonNode own = rules.getOrDefault(pod.podSet(), rules.get(""));
        if (own == null || !pod.terminal()) {
            return own == null ? Action.NONE : Action.UNDECIDED;
        }
        return own.valueStream()
                .filter(rule -> matchesExit(rule.path("onExitCodes"), pod)
                        || rule.path("onPodConditions").valueStream().anyMatch(each -> matchesCondition(each, pod)))
                .findFirst()
                .map(rule -> switch (Json.text(rule.path("action"))) {
                    case "Ignore" -> Action.IGNORE;
                    case "FailJob" -> Action.FAIL_JOB;
                    default -> Action.COUNT;
                })
                .orElse(Action.NONE);
    }

    private static boolean matchesExit(JsonNode pattern, PodEnd pod) {
        String container = Json.text(pattern.path("containerName"));
        boolean wantsListed = Json.text(pattern.path("operator")).equals("In");
        return pattern.isObject()
                && pod.exitCodes().entrySet().stream()
                        .filter(exit -> container.isEmpty() || container.equals(exit.getKey()))
                        .anyMatch(exit -> wantsListed
                                == pattern.path("values")
                                        .valueStream()
                                        .anyMatch(code -> code.asInt(0) == exit.getValue()));
    }

    private static boolean matchesCondition(JsonNode pattern, PodEnd pod) {
        String status = Json.text(pattern.path("status"));
        return (status.isEmpty() ? "True" : status).equals(pod.conditions().get(Json.text(pattern.path("type"))));
    }
}
