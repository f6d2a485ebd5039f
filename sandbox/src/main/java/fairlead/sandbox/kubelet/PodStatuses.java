package fairlead.sandbox.kubelet;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateBuilder;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.ContainerStatusBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The statuses that a kubelet writes in a pod's life. Each method returns a changed copy. */
final class PodStatuses {
    private PodStatuses() {}

    static boolean hasEnded(Pod pod) {
        return Set.of("Succeeded", "Failed").contains(pod.getStatus().getPhase());
    }

    static List<ContainerState> containerStates(Pod pod) {
        return Stream.concat(
                        pod.getStatus().getInitContainerStatuses().stream(),
                        pod.getStatus().getContainerStatuses().stream())
                .map(ContainerStatus::getState)
                .toList();
    }

    static Pod running(Pod pod) {
        return running(pod, restarts(pod));
    }

    static Pod restarted(Pod pod) {
        return running(pod, restarts(pod) + 1);
    }

    static Pod ended(Pod pod, int exitCode) {
        ContainerState state = new ContainerStateBuilder()
                .withNewTerminated()
                .withExitCode(exitCode)
                .withReason(exitCode == 0 ? "Completed" : "Error")
                .withStartedAt(startTime(pod))
                .withFinishedAt(now())
                .endTerminated()
                .build();
        return with(pod, exitCode == 0 ? "Succeeded" : "Failed", state, restarts(pod));
    }

    /**
     * The status of a bound pod with no container started. The containers named in {@code errors} wait with this
     * reason.
     */
    static Pod waiting(Pod pod, String reason, Map<String, String> errors) {
        boolean initializing = !pod.getSpec().getInitContainers().isEmpty();
        Function<Container, ContainerStatus> waiting = container -> new ContainerStatusBuilder()
                .withName(container.getName())
                .withImage(container.getImage())
                .withImageID("")
                .withStarted(false)
                .withReady(false)
                .withRestartCount(0)
                .withNewState()
                .withNewWaiting(
                        errors.get(container.getName()),
                        errors.containsKey(container.getName())
                                ? reason
                                : initializing ? "PodInitializing" : "ContainerCreating")
                .endState()
                .build();
        return new PodBuilder(pod)
                .editStatus()
                .withStartTime(startTime(pod))
                .withInitContainerStatuses(
                        pod.getSpec().getInitContainers().stream().map(waiting).toList())
                .withContainerStatuses(
                        pod.getSpec().getContainers().stream().map(waiting).toList())
                .endStatus()
                .build();
    }

    static Pod rejected(Pod pod, String message) {
        return new PodBuilder(pod)
                .editStatus()
                .withPhase("Failed")
                .withReason("InvalidSandboxAnnotation")
                .withMessage(message)
                .endStatus()
                .build();
    }

    private static Pod running(Pod pod, int restarts) {
        ContainerState state = new ContainerStateBuilder().withNewRunning(now()).build();
        return with(pod, "Running", state, restarts);
    }

    private static Pod with(Pod pod, String phase, ContainerState state, int restarts) {
        boolean ready = state.getRunning() != null;
        var status = new PodStatusBuilder(pod.getStatus())
                .withPhase(phase)
                .withInitContainerStatuses(List.of())
                .withStartTime(startTime(pod))
                .withContainerStatuses(pod.getSpec().getContainers().stream()
                        .map(container -> new ContainerStatusBuilder()
                                .withName(container.getName())
                                .withImage(container.getImage())
                                .withImageID("")
                                .withStarted(ready)
                                .withReady(ready)
                                .withRestartCount(restarts)
                                .withState(state)
                                .build())
                        .toList());
        Map.of("Initialized", true, "ContainersReady", ready, "Ready", ready)
                .forEach((type, holds) -> status.removeMatchingFromConditions(old -> type.equals(old.getType()))
                        .addNewCondition()
                        .withType(type)
                        .withStatus(holds ? "True" : "False")
                        .withLastTransitionTime(now())
                        .endCondition());
        return new PodBuilder(pod).withStatus(status.build()).build();
    }

    private static int restarts(Pod pod) {
        return pod.getStatus().getContainerStatuses().stream()
                .mapToInt(container -> container.getRestartCount())
                .max()
                .orElse(0);
    }

    private static String startTime(Pod pod) {
        return Objects.requireNonNullElseGet(pod.getStatus().getStartTime(), PodStatuses::now);
    }

    private static String now() {
        return Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
