package fairlead.manager.webhook;

import fairlead.api.InvalidInputException;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.References;
import fairlead.api.kinds.Template;
import fairlead.api.protocol.JsonLimits;
import tools.jackson.databind.JsonNode;

/** How large a queued job may be. Its number of pod sets is checked where they are read. Pure. */
final class JobLimits {
    /** Also the most that Kubernetes lets an Indexed Job run at once. */
    static final int MAX_PODS = 100_000;

    /** Below what the channel carries, or the order to run the job would end its worker's session. */
    static final int MAX_DEPTH = JsonLimits.MAX_DEPTH - 28;

    private JobLimits() {}

    static void check(JobKind kind, JsonNode job) {
        if (depth(job) > MAX_DEPTH) {
            throw new InvalidInputException("It nests more than %d levels deep. Flatten it.".formatted(MAX_DEPTH));
        }
        // The others take their pod sets from objects that may not exist yet.
        if (kind.referencedTypes().isEmpty()) {
            long pods = kind.templates(job, References.NONE).stream()
                    .mapToLong(Template::count)
                    .sum();
            if (pods > MAX_PODS) {
                throw new InvalidInputException(
                        "It would run %d pods at once, and the limit is %d. Run fewer at a time, or split it."
                                .formatted(pods, MAX_PODS));
            }
        }
    }

    private static int depth(JsonNode node) {
        int deepest = 0;
        for (JsonNode child : node) {
            deepest = Math.max(deepest, depth(child));
        }
        return node.isContainer() ? deepest + 1 : 0;
    }
}
