package fairlead.sandbox.kubelet;

import fairlead.sandbox.kubelet.PodInputs.Input;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Keeps a pod from starting while an image, Secret or ConfigMap that it needs is missing. The messages are a real
 * kubelet's.
 */
final class StartChecks {
    private final KubernetesClient client;

    /** The messages of the Events sent so far, by pod UID. */
    private final Map<String, Set<String>> warnings = new ConcurrentHashMap<>();

    StartChecks(KubernetesClient client) {
        this.client = client;
    }

    /** Warns of what is missing, and returns the pod with the status that says so. Empty if the pod may start. */
    Optional<Pod> blocked(Pod pod) {
        List<Input> volumes = missing(pod, PodInputs.ofVolumes(pod));
        if (!volumes.isEmpty()) {
            volumes.forEach(input -> warnOnce(
                    pod,
                    "FailedMount",
                    "MountVolume.SetUp failed for volume \"%s\" : %s".formatted(input.user(), input.notFound())));
            return Optional.of(PodStatuses.waiting(pod, "", Map.of()));
        }
        Map<String, String> malformed = pod.getSpec().getContainers().stream()
                .filter(container -> container.getImage().matches("([^:]*/)?[^/:]*[A-Z][^/:]*(:[^/]*)?"))
                .collect(Collectors.toMap(
                        Container::getName,
                        container -> "couldn't parse image name \"%s\": invalid reference format"
                                .formatted(container.getImage())));
        if (!malformed.isEmpty()) {
            return Optional.of(PodStatuses.waiting(pod, "InvalidImageName", malformed));
        }
        Map<String, String> pulls = pod.getSpec().getContainers().stream()
                .filter(container -> container.getImage().matches("[^/]+\\.invalid/.+"))
                .collect(Collectors.toMap(
                        Container::getName,
                        container -> "failed to pull and unpack image \"%s\": no such host"
                                .formatted(container.getImage())));
        if (!pulls.isEmpty()) {
            return Optional.of(PodStatuses.waiting(pod, "ErrImagePull", pulls));
        }
        Map<String, String> errors = new HashMap<>();
        missing(pod, PodInputs.ofEnvironments(pod))
                .forEach(input -> errors.putIfAbsent(input.user(), input.notFound()));
        errors.values().forEach(error -> warnOnce(pod, "Failed", "Error: " + error));
        return errors.isEmpty()
                ? Optional.empty()
                : Optional.of(PodStatuses.waiting(pod, "CreateContainerConfigError", errors));
    }

    void forget(Pod pod) {
        warnings.remove(pod.getMetadata().getUid());
    }

    private List<Input> missing(Pod pod, List<Input> inputs) {
        String namespace = pod.getMetadata().getNamespace();
        return inputs.stream()
                .filter(input ->
                        client.raw("/api/v1/namespaces/%s/%ss/%s".formatted(namespace, input.kind(), input.name()))
                                == null)
                .toList();
    }

    private void warnOnce(Pod pod, String reason, String message) {
        Set<String> sent = warnings.computeIfAbsent(pod.getMetadata().getUid(), uid -> new HashSet<>());
        if (sent.contains(message)) {
            return;
        }
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        client.resource(new EventBuilder()
                        .withNewMetadata()
                        .withNamespace(pod.getMetadata().getNamespace())
                        .withName(pod.getMetadata().getName() + "." + Long.toHexString(System.nanoTime()))
                        .endMetadata()
                        .withNewInvolvedObject()
                        .withApiVersion("v1")
                        .withKind("Pod")
                        .withNamespace(pod.getMetadata().getNamespace())
                        .withName(pod.getMetadata().getName())
                        .withUid(pod.getMetadata().getUid())
                        .endInvolvedObject()
                        .withType("Warning")
                        .withReason(reason)
                        .withMessage(message)
                        .withNewSource("kubelet", pod.getSpec().getNodeName())
                        .withCount(1)
                        .withFirstTimestamp(now)
                        .withLastTimestamp(now)
                        .build())
                .create();
        sent.add(message);
    }
}
