package fairlead.agent.core.pods;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.protocol.PodFailure;
import fairlead.api.protocol.PodFailure.Stage;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A failure that a pod's status shows. The termination message of a container is never read: with FallbackToLogsOnError
 * it holds the end of the log, which not every reader of the job may see.
 *
 * @param at when it happened, or {@link Instant#MAX} if the status does not say
 */
record ObservedFailure(PodFailure failure, Instant at) {
    static final String PULL_BACK_OFF = "ImagePullBackOff";

    private static final String DISRUPTION = "DisruptionTarget";
    private static final Set<String> FAILED_STARTS = Set.of(
            "ErrImagePull",
            PULL_BACK_OFF,
            "ErrImageNeverPull",
            "InvalidImageName",
            "ImageInspectError",
            "RegistryUnavailable",
            "SignatureValidationFailed",
            "CreateContainerConfigError",
            "CreateContainerError");

    static Optional<ObservedFailure> in(JsonNode object) {
        Pod pod = new Pod(object, Meta.of(object));
        return pod.endedFromOutside().or(pod::firstExit).or(pod::failedStart).or(pod::unexplainedEnd);
    }

    private record Pod(JsonNode object, Meta meta) {
        /** An eviction or disruption takes precedence, since the exit codes then say only that the pod was killed. */
        Optional<ObservedFailure> endedFromOutside() {
            JsonNode status = object.path("status");
            Conditions conditions = Conditions.of(status);
            Instant at = time(conditions.find(DISRUPTION).path("lastTransitionTime"));
            if (hasFailed() && !Json.text(status.path("reason")).isEmpty()) {
                return Optional.of(
                        ofWholePod(status, firstExit().map(ObservedFailure::at).orElse(at)));
            }
            // The condition alone is only an intention, which Kubernetes may take back.
            return conditions.isTrue(DISRUPTION) && (hasFailed() || meta.deleting())
                    ? Optional.of(ofWholePod(conditions.find(DISRUPTION), at))
                    : Optional.empty();
        }

        Optional<ObservedFailure> firstExit() {
            Set<String> sidecars = object.at("/spec/initContainers")
                    .valueStream()
                    .filter(container ->
                            Json.text(container.path("restartPolicy")).equals("Always"))
                    .map(container -> Json.text(container.path("name")))
                    .collect(Collectors.toSet());
            Stage latest = hasFailed() ? Stage.ENDED : stageOfAnExit();
            // Kubernetes itself stops sidecars and the containers of a deleted pod, so their exits are not failures.
            Stream<Optional<ObservedFailure>> current = containers().stream()
                    .filter(container -> !meta.deleting() && !sidecars.contains(Json.text(container.path("name"))))
                    .map(container -> exit(container, "state", latest));
            Stream<Optional<ObservedFailure>> earlier =
                    containers().stream().map(container -> exit(container, "lastState", Stage.RESTARTED));
            return Stream.concat(current, earlier)
                    .flatMap(Optional::stream)
                    .min(Comparator.comparing(ObservedFailure::at));
        }

        Optional<ObservedFailure> failedStart() {
            return containers().stream()
                    .filter(container -> FAILED_STARTS.contains(Json.text(container.at("/state/waiting/reason"))))
                    .findFirst()
                    .map(container -> {
                        JsonNode why = container.at("/state/waiting");
                        return failure(container, Stage.WAITING, null, why, Json.text(why.path("message")));
                    })
                    .map(failure -> new ObservedFailure(failure, Instant.MAX));
        }

        Optional<ObservedFailure> unexplainedEnd() {
            return hasFailed() && !meta.deleting()
                    ? Optional.of(ofWholePod(object.path("status"), Instant.MAX))
                    : Optional.empty();
        }

        private Stage stageOfAnExit() {
            return Json.text(object.at("/spec/restartPolicy")).equals("Never") ? Stage.ENDED : Stage.RESTARTED;
        }

        private Optional<ObservedFailure> exit(JsonNode container, String state, Stage stage) {
            JsonNode end = container.path(state).path("terminated");
            int code = end.path("exitCode").asInt(0);
            // The kubelet makes this state up for a container that it cannot find.
            return code == 0 || Json.text(end.path("reason")).equals("ContainerStatusUnknown")
                    ? Optional.empty()
                    : Optional.of(new ObservedFailure(
                            failure(container, stage, code, end, ""), time(end.path("finishedAt"))));
        }

        private ObservedFailure ofWholePod(JsonNode why, Instant at) {
            return new ObservedFailure(
                    failure(Json.object(), Stage.ENDED, null, why, Json.text(why.path("message"))), at);
        }

        private PodFailure failure(
                JsonNode container, Stage stage, @Nullable Integer exitCode, JsonNode why, String detail) {
            return new PodFailure(
                    meta.name(),
                    Json.text(object.at("/spec/nodeName")),
                    Json.text(container.path("name")),
                    stage,
                    exitCode,
                    Json.text(why.path("reason")),
                    detail);
        }

        private List<JsonNode> containers() {
            return Stream.of("/status/initContainerStatuses", "/status/containerStatuses")
                    .flatMap(path -> object.at(path).valueStream())
                    .toList();
        }

        private boolean hasFailed() {
            return Json.text(object.at("/status/phase")).equals("Failed");
        }

        private static Instant time(JsonNode timestamp) {
            Instant time = Conditions.instant(Json.text(timestamp));
            return time.equals(Instant.EPOCH) ? Instant.MAX : time;
        }
    }
}
