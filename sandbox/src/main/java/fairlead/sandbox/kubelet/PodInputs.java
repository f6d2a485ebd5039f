package fairlead.sandbox.kubelet;

import fairlead.api.Json;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The Secrets and ConfigMaps without which a kubelet does not start a pod. Optional references are left out. */
final class PodInputs {
    /** The API server adds this volume to every pod, and no controller here publishes the ConfigMap in it. */
    private static final String SERVICE_ACCOUNT_VOLUME = "kube-api-access-";

    /**
     * @param user the volume or container that needs it
     * @param kind {@code secret} or {@code configmap}
     */
    record Input(String user, String kind, String name) {
        String notFound() {
            return "%s \"%s\" not found".formatted(kind, name);
        }
    }

    private PodInputs() {}

    /** A volume that no container mounts is never set up. */
    static List<Input> ofVolumes(Pod pod) {
        JsonNode spec = Json.tree(pod.getSpec());
        Set<String> mounted = containers(spec)
                .flatMap(container -> container.path("volumeMounts").valueStream())
                .map(PodInputs::name)
                .collect(Collectors.toSet());
        return spec.path("volumes")
                .valueStream()
                .filter(volume ->
                        mounted.contains(name(volume)) && !name(volume).startsWith(SERVICE_ACCOUNT_VOLUME))
                .flatMap(volume -> Stream.concat(
                                Stream.of(volume),
                                volume.at("/projected/sources").valueStream())
                        .flatMap(source -> inputs(name(volume), source.path("secret"), source.path("configMap"))))
                .toList();
    }

    /** The inputs of the containers' environments, in the order in which a kubelet resolves them. */
    static List<Input> ofEnvironments(Pod pod) {
        return containers(Json.tree(pod.getSpec()))
                .flatMap(container -> Stream.concat(
                        container
                                .path("envFrom")
                                .valueStream()
                                .flatMap(from ->
                                        inputs(name(container), from.path("secretRef"), from.path("configMapRef"))),
                        container
                                .path("env")
                                .valueStream()
                                .flatMap(variable -> inputs(
                                        name(container),
                                        variable.at("/valueFrom/secretKeyRef"),
                                        variable.at("/valueFrom/configMapKeyRef")))))
                .toList();
    }

    private static Stream<Input> inputs(String user, JsonNode secret, JsonNode configMap) {
        return Stream.concat(input(user, "secret", secret), input(user, "configmap", configMap));
    }

    private static Stream<Input> input(String user, String kind, JsonNode reference) {
        String name = reference.has("secretName") ? Json.text(reference.path("secretName")) : name(reference);
        return name.isEmpty() || reference.path("optional").asBoolean(false)
                ? Stream.empty()
                : Stream.of(new Input(user, kind, name));
    }

    private static Stream<JsonNode> containers(JsonNode spec) {
        return Stream.concat(
                spec.path("initContainers").valueStream(),
                spec.path("containers").valueStream());
    }

    private static String name(JsonNode named) {
        return Json.text(named.path("name"));
    }
}
