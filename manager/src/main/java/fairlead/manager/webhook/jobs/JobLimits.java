package fairlead.manager.webhook.jobs;

import fairlead.api.InvalidInputException;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.validation.JobSize;
import fairlead.api.protocol.JsonLimits;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Limits on the size of a queued job. */
final class JobLimits {
    /** Also the most that Kubernetes lets an Indexed Job run at once. */
    static final int MAX_PODS = 100_000;

    private JobLimits() {}

    static void check(JobKind kind, JsonNode job) {
        JsonLimits.checkJob(job);
        List<PodSetTemplate> templates = ownTemplates(kind, job);
        JobSize.checkSubmitted(job, templates);
        long pods = templates.stream().mapToLong(PodSetTemplate::count).sum();
        if (pods > MAX_PODS) {
            throw new InvalidInputException(
                    "It would run %d pods at once, and the limit is %d. Run fewer at a time, or split it."
                            .formatted(pods, MAX_PODS));
        }
    }

    /** Empty for a kind whose pod sets come from other objects, which may not exist yet. */
    static List<PodSetTemplate> ownTemplates(JobKind kind, JsonNode job) {
        return kind.referencedTypes().isEmpty() ? kind.templates(job, ReferencedObjects.NONE) : List.of();
    }
}
