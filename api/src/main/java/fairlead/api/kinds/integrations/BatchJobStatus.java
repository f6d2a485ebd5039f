package fairlead.api.kinds.integrations;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Conditions;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Translates a copy's status into one that the hub accepts. The API server validates a Job's status as one
 * history, while a hub Job may have had several copies, on other clocks and other Kubernetes releases.
 */
final class BatchJobStatus {
    private static final String COMPLETE = "Complete";
    private static final String FAILED = "Failed";
    static final String SUCCESS_DECIDED = "SuccessCriteriaMet";
    static final String FAILURE_DECIDED = "FailureTarget";
    static final String SUSPENDED = "Suspended";
    private static final List<String> LIVE_COUNTERS = List.of("active", "ready", "terminating");

    private BatchJobStatus() {}

    /** Adds progress to a status. The API server refuses an index that is out of range, or in both lists. */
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

    /** Merges the copy's status into the hub's, except for the progress, which the caller has already added. */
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
            LIVE_COUNTERS.stream().filter(copy::hasNonNull).forEach(field -> next.set(field, copy.get(field)));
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
        // While startTime is set, the hub refuses every edit of the pod template.
        next.remove("startTime");
        return next;
    }

    /**
     * SuccessCriteriaMet and FailureTarget can never be removed, so they are mirrored only together with Complete or
     * Failed: until then the job may be evicted and run again. Older workers omit them, but the hub requires them.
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

    private static Instant time(JsonNode timestamp, Instant otherwise) {
        return Conditions.parseTime(Json.text(timestamp)).orElse(otherwise.truncatedTo(ChronoUnit.SECONDS));
    }
}
