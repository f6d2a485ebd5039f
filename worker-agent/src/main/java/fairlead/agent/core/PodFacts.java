package fairlead.agent.core;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.resources.PodRequests;
import fairlead.api.resources.Resources;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What is kept of an unfinished pod, whoever owns it.
 *
 * @param node empty until the pod is bound
 * @param unschedulable the scheduler's explanation, if it has turned the pod down
 */
record PodFacts(
        ObjectKey key,
        String uid,
        String node,
        Resources footprint,
        @Nullable Attempt attempt,
        String podSet,
        boolean deleting,
        boolean gated,
        String unschedulable) {

    static boolean isFinished(JsonNode pod) {
        String phase = Json.text(pod.at("/status/phase"));
        return phase.equals("Succeeded") || phase.equals("Failed");
    }

    static PodFacts parse(JsonNode pod, String origin) {
        Meta meta = Meta.of(pod);
        Conditions conditions = Conditions.of(pod.path("status"));
        return new PodFacts(
                meta.key(),
                meta.uid(),
                Json.text(pod.at("/spec/nodeName")),
                PodRequests.of(pod.path("spec")).with(Resources.PODS, 1),
                Attempt.of(meta.labels(), origin).orElse(null),
                meta.labels().getOrDefault(Names.POD_SET_LABEL, ""),
                meta.deleting(),
                !pod.at("/spec/schedulingGates").isEmpty(),
                conditions.reason("PodScheduled").equals("Unschedulable") ? conditions.message("PodScheduled") : "");
    }

    boolean isBound() {
        return !node.isEmpty();
    }
}
