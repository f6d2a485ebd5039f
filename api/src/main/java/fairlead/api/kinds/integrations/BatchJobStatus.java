package fairlead.api.kinds.integrations;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Conditions;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Translates a copy's status into one that the hub accepts. The API server validates a Job's status as one
 * history, while a hub Job may have had several copies, on other clocks and other Kubernetes releases.
 */
final class BatchJobStatus {
    static final String COMPLETE = "Complete";
    static final String FAILED = "Failed";
    private static final String SUCCESS_DECIDED = "SuccessCriteriaMet";
    private static final String FAILURE_DECIDED = "FailureTarget";
    private static final String SUSPENDED = "Suspended";
    private static final List<String> LIVE_COUNTERS = List.of("active", "ready", "terminating");

    private BatchJobStatus() {}

    /** Progress only grows. The API server refuses an index past the completions, and one that is in both lists. */
    static ObjectNode with(JsonNode status, Progress progress, int completions) {
        ObjectNode next = status instanceof ObjectNode object ? object.deepCopy() : Json.object();
        Progress stored = Progress.of(status);
        if (!stored.includes(progress.below(completions))) {
            next.remove(List.of("completedIndexes", "failedIndexes"));
            next.setAll(
                    stored.below(completions).union(progress.below(completions)).toStatus());
        }
        return next;
    }

    /**
     * The controller sets Suspended in the pass in which it counts the pods that have ended and deletes the others. A Job
     * whose outcome is decided never gets the condition, and ends instead. One without a start time has run no pod since.
     */
    static boolean hasStopped(JsonNode job) {
        JsonNode status = job.path("status");
        boolean suspended = job.at("/spec/suspend").asBoolean(false)
                && Conditions.of(status).isTrue(SUSPENDED);
        return status.path("active").asInt(0) == 0 && (suspended || !status.hasNonNull("startTime"));
    }

    static boolean isDecided(JsonNode status) {
        Conditions conditions = Conditions.of(status);
        return conditions.isTrue(SUCCESS_DECIDED) || conditions.isTrue(FAILURE_DECIDED);
    }

    /** Everything but the progress, which {@code hub} has already. */
    static ObjectNode mirrored(JsonNode hub, JsonNode copy, Instant now) {
        ObjectNode next = withoutLivePods(hub);
        if (!next.hasNonNull("startTime")) {
            next.put("startTime", time(copy.path("startTime"), now).toString());
        }

        Conditions conditions = Conditions.of(hub);
        if (conditions.isTrue(SUSPENDED)) {
            conditions = conditions.with(SUSPENDED, false, new Problem("JobResumed", "Job resumed"), now);
        }
        Conditions reported = Conditions.of(copy);
        if (reported.isTrue(COMPLETE)) {
            conditions = ended(conditions, reported, SUCCESS_DECIDED, COMPLETE);
            Instant start = time(next.path("startTime"), now);
            Instant end = time(copy.path("completionTime"), now);
            next.put("completionTime", (end.isBefore(start) ? start : end).toString());
        } else if (reported.isTrue(FAILED)) {
            conditions = ended(conditions, reported, FAILURE_DECIDED, FAILED);
        } else {
            copyFields(copy, next, LIVE_COUNTERS);
            // Older workers count terminating pods as ready but not as active, which the hub refuses.
            int active = next.path("active").asInt(0);
            if (next.path("ready").asInt(0) > active) {
                next.put("ready", active);
            }
        }
        return conditions.toJson().isEmpty() ? next : next.set("conditions", conditions.toJson());
    }

    static ObjectNode idle(JsonNode hub, Instant now) {
        Conditions conditions = Conditions.of(hub);
        if (!conditions.isTrue(SUSPENDED)) {
            conditions = conditions.with(SUSPENDED, true, new Problem("JobSuspended", "Job suspended"), now);
        }
        ObjectNode next = withoutLivePods(hub).set("conditions", conditions.toJson());
        // While it is set, the hub refuses every edit of the pod template.
        next.remove("startTime");
        return next;
    }

    /**
     * The deciding condition can never be taken back, so it is mirrored only with the final one: until then the
     * job may yet be evicted and run again. Older workers do not write it, and the hub demands it.
     */
    private static Conditions ended(Conditions hub, Conditions copy, String deciding, String last) {
        JsonNode decision = copy.isTrue(deciding)
                ? copy.find(deciding)
                : ((ObjectNode) copy.find(last)).deepCopy().put("type", deciding);
        return hub.with(decision).with(copy.find(last));
    }

    private static ObjectNode withoutLivePods(JsonNode status) {
        ObjectNode next = status instanceof ObjectNode object ? object.deepCopy() : Json.object();
        next.remove(LIVE_COUNTERS);
        next.remove("uncountedTerminatedPods");
        return next;
    }

    private static void copyFields(JsonNode from, ObjectNode to, List<String> fields) {
        to.remove(fields);
        fields.stream().filter(from::hasNonNull).forEach(field -> to.set(field, from.get(field)));
    }

    private static Instant time(JsonNode timestamp, Instant otherwise) {
        try {
            return Instant.parse(Json.text(timestamp));
        } catch (DateTimeParseException absentOrUnreadable) {
            return otherwise.truncatedTo(ChronoUnit.SECONDS);
        }
    }
}
