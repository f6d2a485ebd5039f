package fairlead.api.resources;

import fairlead.api.Json;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** What the Kubernetes scheduler charges a node for one pod. */
public final class PodRequests {
    private PodRequests() {}

    /** Takes the spec of a pod, or of a template, which lacks the defaults that its pods will get. */
    public static Resources of(JsonNode podSpec) {
        Resources sidecars = Resources.NONE;
        Resources initPeak = Resources.NONE;
        for (JsonNode container : podSpec.path("initContainers")) {
            Resources running = sidecars.plus(ofContainer(container));
            initPeak = initPeak.max(running);
            if (Json.text(container.path("restartPolicy")).equals("Always")) {
                sidecars = running;
            }
        }
        Resources steady = sidecars;
        for (JsonNode container : podSpec.path("containers")) {
            steady = steady.plus(ofContainer(container));
        }
        return withPodLevel(steady.max(initPeak), podSpec.path("resources"))
                .plus(Resources.parse(podSpec.path("overhead")));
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
