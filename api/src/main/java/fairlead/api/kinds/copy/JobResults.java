package fairlead.api.kinds.copy;

import fairlead.api.Json;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.KindDescription;
import fairlead.api.kinds.integrations.AppWrapper;
import fairlead.api.kube.Conditions;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Tells a job that ended and was then deleted from one that was deleted and then ended. The second may well report a
 * failure, or even a success, because its pods were killed, and that is not its result.
 */
public final class JobResults {
    private JobResults() {}

    /**
     * The job as it ended, if it did so before anyone deleted it. Kubernetes stores whole seconds. An end in the second
     * of the deletion counts, since a cleaner acts within moments and killing pods takes longer.
     */
    public static Optional<ObjectNode> result(JobKind kind, ObjectNode job) {
        Optional<Instant> deleted = time(job.at("/metadata/deletionTimestamp"));
        if (deleted.isEmpty()) {
            return kind.outcome(job).map(outcome -> job);
        }
        if (kind instanceof AppWrapper && hadSucceeded(job)) {
            ObjectNode asItEnded = job.deepCopy();
            asItEnded.withObjectProperty("status").put("phase", "Succeeded");
            return Optional.of(asItEnded);
        }
        return kind.outcome(job)
                .filter(outcome -> Stream.concat(statedEnd(kind, job, outcome).stream(), lastStatusWrite(job).stream())
                        .anyMatch(end -> !end.isAfter(deleted.get())))
                .map(outcome -> job);
    }

    /** The controller of a deleted AppWrapper overwrites its phase, and marks no success from then on. */
    private static boolean hadSucceeded(JsonNode appWrapper) {
        return Conditions.of(appWrapper.path("status")).reason("QuotaReserved").equals("Succeeded");
    }

    private static Optional<Instant> statedEnd(JobKind kind, JsonNode job, JobKind.Outcome outcome) {
        KindDescription description = kind.description();
        String condition = (outcome.succeeded() ? description.succeeded() : description.failed())
                .get(0)
                .condition();
        return time(Conditions.of(job.path("status")).find(condition).path("lastTransitionTime"));
    }

    /** Every kind has this, and it is by the same clock as the deletion, which a controller's own times are not. */
    private static Optional<Instant> lastStatusWrite(JsonNode job) {
        return job.at("/metadata/managedFields")
                .valueStream()
                .filter(writer -> Json.text(writer.path("subresource")).equals("status"))
                .flatMap(writer -> time(writer.path("time")).stream())
                .max(Comparator.naturalOrder());
    }

    private static Optional<Instant> time(JsonNode text) {
        try {
            return text.isString() ? Optional.of(Instant.parse(text.stringValue())) : Optional.empty();
        } catch (DateTimeParseException uncheckedByItsCrd) {
            return Optional.empty();
        }
    }
}
