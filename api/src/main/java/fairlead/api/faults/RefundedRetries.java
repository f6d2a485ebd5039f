package fairlead.api.faults;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Meta;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * By how much the backoffLimit of a Job on the hub has been raised for pods that it lost with their nodes. Its controller
 * counts those as failed, and that count cannot fall.
 *
 * @param attempt the last attempt that got a refund
 * @param inAttempt the part of the total that this attempt got
 * @param pods the ends of the UIDs of its latest refunded pods. A count would not do, since a new leader does not see
 *     the pods that have gone, and would take later ones for them.
 */
public record RefundedRetries(int total, String attempt, int inAttempt, List<String> pods) {
    /** As many as a manager remembers, so that it refunds none twice. */
    private static final int MAX_PODS = 2000;

    private static final int UID_CHARACTERS = 8;
    private static final RefundedRetries NONE = new RefundedRetries(0, "", 0, List.of());
    private static final String LIMIT = "/spec/backoffLimit";
    private static final int DEFAULT_LIMIT = 6;

    public RefundedRetries {
        total = Math.max(0, total);
        attempt = Objects.requireNonNullElse(attempt, "");
        inAttempt = Math.max(0, inAttempt);
        pods = Objects.requireNonNullElse(pods, List.of());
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

    /** The merge patch that refunds those of an attempt's pods that are not refunded yet, as far as the total may go. */
    public static Optional<ObjectNode> patch(JsonNode job, Attempt current, List<String> podUids, long mostInAll) {
        RefundedRetries given = of(job);
        int limit = backoffLimit(job);
        Set<String> refunded = new LinkedHashSet<>(given.attempt.equals(current.id()) ? given.pods : List.of());
        List<String> due = podUids.stream()
                .map(uid -> uid.substring(Math.max(0, uid.length() - UID_CHARACTERS)))
                .filter(pod -> !refunded.contains(pod))
                .limit(Math.max(0, Math.min(mostInAll - given.total, (long) Integer.MAX_VALUE - limit)))
                .toList();
        if (due.isEmpty()) {
            return Optional.empty();
        }
        refunded.addAll(due);
        ObjectNode patch = Json.object();
        Json.put(patch, LIMIT, limit + due.size());
        RefundedRetries raised = new RefundedRetries(
                given.total + due.size(),
                current.id(),
                given.in(current) + due.size(),
                refunded.stream().skip(Math.max(0, refunded.size() - MAX_PODS)).toList());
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
