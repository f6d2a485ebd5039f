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

    private JobLimits() {}

    static void check(JobKind kind, JsonNode job) {
        JsonLimits.checkJob(job);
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
}
