package fairlead.agent.core.pods;

import fairlead.api.Json;
import fairlead.api.nodes.QuotaNodes;
import fairlead.api.resources.PodRequests;
import fairlead.api.resources.Resources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * What a ResourceQuota needs to know of a pod.
 *
 * @param requests without the pod slot
 * @param hasDeadline whether it has {@code activeDeadlineSeconds}
 */
public record PodCharge(Resources requests, Resources limits, String priorityClass, boolean hasDeadline) {
    public static final String POD_COUNT = "count/pods";

    public static PodCharge parse(JsonNode pod) {
        JsonNode spec = pod.path("spec");
        Resources requests = PodRequests.ofPod(pod);
        Resources limits = PodRequests.limitsOf(spec);
        return new PodCharge(
                requests,
                limits.equals(requests) ? requests : limits,
                Json.text(spec.path("priorityClassName")).intern(),
                spec.hasNonNull("activeDeadlineSeconds"));
    }

    /** What the pod takes of one key of a quota, such as {@code limits.cpu}. */
    public long of(String key) {
        return key.equals(POD_COUNT)
                ? 1
                : (key.startsWith("limits.") ? limits : requests).get(QuotaNodes.resourceOf(key));
    }

    /** The pod's scopes, as labels for a quota's scope selector to match. */
    public Map<String, String> scopes() {
        boolean isBestEffort =
                requests.max(limits).only(List.of(Resources.CPU, "memory")).equals(Resources.NONE);
        Map<String, String> scopes = new HashMap<>();
        scopes.put(hasDeadline ? "Terminating" : "NotTerminating", "");
        scopes.put(isBestEffort ? "BestEffort" : "NotBestEffort", "");
        if (!priorityClass.isEmpty()) {
            scopes.put("PriorityClass", priorityClass);
        }
        return scopes;
    }
}
