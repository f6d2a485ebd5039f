package fairlead.agent.core.pods;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Whether a pod may be held up by an object that the worker lacks, as far as its own status tells. */
sealed interface StartupStatus {
    StartupStatus CLEAR = new Clear();

    record Clear() implements StartupStatus {}

    record MissingObject(String note) implements StartupStatus {}

    /** The kubelet cannot read the name of an image. */
    record Malformed(String image, String note) implements StartupStatus {}

    /** The pod is at a stage where only its events can name a missing object. */
    enum SeeEvents implements StartupStatus {
        MOUNTING("FailedMount"),
        FAILING_TO_PULL("FailedToRetrieveImagePullSecret");

        final String eventReason;

        SeeEvents(String eventReason) {
            this.eventReason = eventReason;
        }
    }

    static StartupStatus parse(JsonNode pod, String namespace, String unschedulable) {
        if (Json.text(pod.at("/spec/nodeName")).isEmpty()) {
            return MissingObjects.namedIn(unschedulable, namespace)
                    .<StartupStatus>map(MissingObject::new)
                    .orElse(CLEAR);
        }
        List<JsonNode> statuses = Stream.of("/status/initContainerStatuses", "/status/containerStatuses")
                .flatMap(path -> pod.at(path).valueStream())
                .toList();
        List<JsonNode> waits = statuses.stream()
                .map(container -> container.at("/state/waiting"))
                .toList();
        for (JsonNode container : statuses) {
            if (hasReason(container.at("/state/waiting"), "InvalidImageName")) {
                String why = Json.text(container.at("/state/waiting/message"));
                return new Malformed(Json.text(container.path("image")), "InvalidImageName: " + why);
            }
        }
        Optional<String> missing = waits.stream()
                .filter(wait -> hasReason(wait, "CreateContainerConfigError"))
                .flatMap(wait -> MissingObjects.namedIn(Json.text(wait.path("message")), namespace).stream())
                .findFirst();
        if (missing.isPresent()) {
            return new MissingObject(missing.get());
        }
        if (!pod.at("/spec/imagePullSecrets").isEmpty()
                && waits.stream().anyMatch(wait -> hasReason(wait, "ErrImagePull", "ImagePullBackOff"))) {
            return SeeEvents.FAILING_TO_PULL;
        }
        boolean mounted = Json.text(pod.at("/status/phase")).equals("Running")
                || Conditions.of(pod.path("status")).isTrue("PodReadyToStartContainers")
                || !waits.stream().allMatch(wait -> hasReason(wait, "ContainerCreating", "PodInitializing"));
        return !mounted && pod.at("/spec/volumes").valueStream().anyMatch(StartupStatus::needsAnObject)
                ? SeeEvents.MOUNTING
                : CLEAR;
    }

    private static boolean hasReason(JsonNode wait, String... reasons) {
        return List.of(reasons).contains(Json.text(wait.path("reason")));
    }

    /** Every pod gets a kube-api-access volume, whose contents Kubernetes provides itself. */
    private static boolean needsAnObject(JsonNode volume) {
        return !Json.text(volume.path("name")).startsWith("kube-api-access-")
                && Stream.of("secret", "configMap", "projected", "persistentVolumeClaim", "csi")
                        .anyMatch(volume::has);
    }
}
