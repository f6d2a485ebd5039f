package fairlead.api.resources;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What the Kubernetes scheduler charges a node for one pod. */
public final class PodRequests {
    private PodRequests() {}

    /** Takes the spec of a pod, or of a template, which lacks the defaults that its pods will get. */
    public static Resources of(JsonNode podSpec) {
        return total(podSpec, PodRequests::ofContainer);
    }

    /** For a pod that exists. While it is resized in place, a container takes the larger of its old and new size. */
    public static Resources ofPod(JsonNode pod) {
        Map<String, Resources> held = new HashMap<>();
        Stream.of("/status/containerStatuses", "/status/initContainerStatuses")
                .flatMap(path -> pod.at(path).valueStream())
                .filter(status -> status.has("resources"))
                .forEach(status -> held.put(
                        Json.text(status.path("name")),
                        Resources.parse(status.at("/resources/requests"))
                                .max(Resources.parse(status.path("allocatedResources")))));
        boolean neverResizes =
                Conditions.of(pod.path("status")).reason("PodResizePending").equals("Infeasible");
        return total(pod.path("spec"), container -> {
            Resources now = held.getOrDefault(Json.text(container.path("name")), Resources.NONE);
            Resources asked = ofContainer(container);
            return now.max(neverResizes ? asked.without(now.names()) : asked);
        });
    }

    /** The pod's limits, as a ResourceQuota adds them up. */
    public static Resources limitsOf(JsonNode podSpec) {
        Resources containers = peak(podSpec, container -> Resources.parse(container.at("/resources/limits")));
        Resources limits = containers.max(Resources.parse(podSpec.at("/resources/limits")));
        return limits.plus(Resources.parse(podSpec.path("overhead")).only(limits.names()));
    }

    public static boolean isSidecar(JsonNode initContainer) {
        return Json.text(initContainer.path("restartPolicy")).equals("Always");
    }

    private static Resources total(JsonNode podSpec, Function<JsonNode, Resources> ofContainer) {
        return withPodLevel(peak(podSpec, ofContainer), podSpec.path("resources"))
                .plus(Resources.parse(podSpec.path("overhead")));
    }

    /** The most that the containers which run at the same time take together. */
    private static Resources peak(JsonNode podSpec, Function<JsonNode, Resources> ofContainer) {
        Resources sidecars = Resources.NONE;
        Resources initPeak = Resources.NONE;
        for (JsonNode container : podSpec.path("initContainers")) {
            Resources running = sidecars.plus(ofContainer.apply(container));
            initPeak = initPeak.max(running);
            if (isSidecar(container)) {
                sidecars = running;
            }
        }
        Resources steady = sidecars;
        for (JsonNode container : podSpec.path("containers")) {
            steady = steady.plus(ofContainer.apply(container));
        }
        return steady.max(initPeak);
    }

    /** A limit stands in for a missing request, but not for a request of zero. */
    public static Resources ofContainer(JsonNode container) {
        JsonNode resources = container.path("resources");
        Map<String, String> requests = new HashMap<>(Json.strings(resources.path("limits")));
        requests.putAll(Json.strings(resources.path("requests")));
        return Resources.parse(requests);
    }

    /** A pod-level request replaces the containers' total; a pod-level limit only fills in where they ask nothing. */
    private static Resources withPodLevel(Resources containers, JsonNode podLevel) {
        Map<String, String> stated = new HashMap<>(Json.strings(podLevel.path("limits")));
        stated.keySet().removeIf(name -> containers.get(name) > 0 && !name.startsWith("hugepages-"));
        stated.putAll(Json.strings(podLevel.path("requests")));

        Resources total = containers;
        for (Map.Entry<String, String> request : stated.entrySet()) {
            String name = request.getKey();
            if (name.equals(Resources.CPU) || name.equals("memory") || name.startsWith("hugepages-")) {
                total = total.with(name, Quantities.parse(name, request.getValue()));
            }
        }
        return total;
    }
}
