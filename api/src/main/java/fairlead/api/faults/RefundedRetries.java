package fairlead.api.faults;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Meta;
import java.util.Objects;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * By how much the backoffLimit of a Job on the hub has been raised for pods that it lost with their nodes. Its controller
 * counts those as failed, and that count cannot fall.
 *
 * @param attempt the last attempt that got a refund
 * @param inAttempt the part of the total that this attempt got
 */
public record RefundedRetries(int total, String attempt, int inAttempt) {
    private static final RefundedRetries NONE = new RefundedRetries(0, "", 0);
    private static final String LIMIT = "/spec/backoffLimit";
    private static final int DEFAULT_LIMIT = 6;

    public RefundedRetries {
        total = Math.max(0, total);
        attempt = Objects.requireNonNullElse(attempt, "");
        inAttempt = Math.max(0, inAttempt);
    }

    /** Reads the job's annotation. A missing or damaged annotation counts as no refund. */
    public static RefundedRetries of(JsonNode job) {
        String text = Meta.annotation(job, Names.REFUNDED_RETRIES_ANNOTATION);
        try {
            return text.startsWith("{") ? Json.read(Json.MAPPER.readTree(text), RefundedRetries.class) : NONE;
        } catch (JacksonException unreadable) {
            return NONE;
        }
    }

    public static int backoffLimit(JsonNode job) {
        return job.at(LIMIT).asInt(DEFAULT_LIMIT);
    }

    public int in(Attempt current) {
        return attempt.equals(current.id()) ? inAttempt : 0;
    }

    /** The merge patch that brings an attempt's refund up to {@code pods}, as far as the total may go. Empty if none is due. */
    public static Optional<ObjectNode> patch(JsonNode job, Attempt current, int pods, long mostInAll) {
        RefundedRetries given = of(job);
        int limit = backoffLimit(job);
        long more = Math.min(Math.min(pods - given.in(current), mostInAll - given.total), Integer.MAX_VALUE - limit);
        if (more <= 0) {
            return Optional.empty();
        }
        ObjectNode patch = Json.object();
        Json.put(patch, LIMIT, limit + (int) more);
        RefundedRetries raised =
                new RefundedRetries(given.total + (int) more, current.id(), given.in(current) + (int) more);
        patch.withObject("/metadata/annotations")
                .put(Names.REFUNDED_RETRIES_ANNOTATION, Json.tree(raised).toString());
        return Optional.of(patch);
    }

    /** The job with the backoffLimit that its author gave it. */
    public static ObjectNode asWritten(ObjectNode job) {
        int total = of(job).total;
        return total == 0 ? job : withLimit(job, backoffLimit(job) - total);
    }

    /** An update with the raised backoffLimit, if it only repeats the author's. That might fail the Job at once. */
    public static ObjectNode keptIn(ObjectNode update, JsonNode before) {
        int total = of(before).total;
        return total > 0 && backoffLimit(update) == backoffLimit(before) - total
                ? withLimit(update, backoffLimit(before))
                : update;
    }

    private static ObjectNode withLimit(ObjectNode job, int limit) {
        ObjectNode changed = job.deepCopy();
        Json.put(changed, LIMIT, limit);
        return changed;
    }
}
