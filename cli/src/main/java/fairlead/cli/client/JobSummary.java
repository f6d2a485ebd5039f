package fairlead.cli.client;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.PodFailure;
import java.time.Instant;
import java.util.Locale;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a list shows of a Workload.
 *
 * @param cluster empty if the job is on no cluster
 * @param message why the job waits, cannot start, is being stopped or has failed
 */
public record JobSummary(
        ObjectKey workload,
        JobName job,
        String jobUid,
        String queue,
        State state,
        String cluster,
        int priority,
        int attempt,
        Instant created,
        String message) {

    public enum State {
        WAITING,
        RUNNING,
        STOPPING,
        SUCCEEDED,
        FAILED;

        public boolean hasEnded() {
            return this == SUCCEEDED || this == FAILED;
        }

        @Override
        public String toString() {
            return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
        }
    }

    public static JobSummary of(JsonNode workload) {
        JsonNode status = workload.path("status");
        JsonNode owner = Meta.controllerOf(workload);
        Conditions conditions = Conditions.of(status);
        State state = state(status, conditions);
        return new JobSummary(
                ObjectKey.of(workload),
                JobName.of(workload),
                Json.text((owner.isMissingNode() ? workload.path("metadata") : owner).path("uid")),
                Json.text(workload.at("/spec/queueName")),
                state,
                Json.text(status.path("clusterName")),
                workload.at("/spec/priority").asInt(0),
                1
                        + status.at("/schedulingStats/evictions")
                                .valueStream()
                                .mapToInt(eviction -> eviction.path("count").asInt(0))
                                .sum(),
                Conditions.instant(Json.text(workload.at("/metadata/creationTimestamp"))),
                message(state, conditions));
    }

    private static State state(JsonNode status, Conditions conditions) {
        if (conditions.isTrue("Finished")) {
            return conditions.reason("Finished").equals("Succeeded") ? State.SUCCEEDED : State.FAILED;
        }
        // Evicted stays true while the job waits again; the admission goes once its pods have.
        if (status.hasNonNull("admission") && conditions.isTrue("Evicted")) {
            return State.STOPPING;
        }
        return conditions.isTrue("Admitted") ? State.RUNNING : State.WAITING;
    }

    private static String message(State state, Conditions conditions) {
        if (state != State.SUCCEEDED && state != State.WAITING && conditions.isTrue(PodFailure.CONDITION)) {
            return conditions.message(PodFailure.CONDITION);
        }
        return switch (state) {
            case WAITING ->
                Stream.of("QuotaReserved", "Admitted")
                        .filter(type -> conditions.has(type) && !conditions.isTrue(type))
                        .map(conditions::message)
                        .findFirst()
                        .orElse("");
            case STOPPING -> conditions.message("Evicted");
            case FAILED -> conditions.message("Finished");
            case RUNNING, SUCCEEDED -> "";
        };
    }

    /** Such as {@code ml/train}. */
    public String fullName() {
        return workload.namespace() + "/" + job.name();
    }

    /** An item of {@code fairlead jobs -o json}. */
    public ObjectNode toJson() {
        return Json.object()
                .put("namespace", workload.namespace())
                .put("name", job.name())
                .put("group", job.group())
                .put("kind", job.kind())
                .put("workload", workload.name())
                .put("queue", queue)
                .put("state", state.toString())
                .put("cluster", cluster)
                .put("priority", priority)
                .put("attempt", attempt)
                .put("created", created.toString())
                .put("message", message);
    }
}
