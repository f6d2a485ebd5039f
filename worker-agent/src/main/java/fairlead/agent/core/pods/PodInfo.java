package fairlead.agent.core.pods;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Change;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.AntiAffinityInfo;
import fairlead.api.protocol.PodHealth;
import fairlead.api.resources.PodRequests;
import fairlead.api.resources.Resources;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What is kept of an unfinished pod, whoever owns it.
 *
 * @param node empty until the pod is bound
 * @param account its ServiceAccount, if the pod is an attempt's
 * @param healthy true only for an attempt's pod
 * @param unschedulable the scheduler's explanation, if it has found no node for the pod
 * @param resident present only for a bound pod with a required anti-affinity
 * @param observedFailure present only for an attempt's pod
 */
public record PodInfo(
        ObjectKey key,
        String uid,
        String node,
        Resources footprint,
        @Nullable Attempt attempt,
        String podSet,
        String account,
        boolean deleting,
        boolean gated,
        boolean ready,
        boolean healthy,
        String unschedulable,
        StartupStatus startup,
        @Nullable AntiAffinityInfo resident,
        @Nullable ObservedFailure observedFailure) {

    public static boolean isFinished(JsonNode pod) {
        String phase = Json.text(pod.at("/status/phase"));
        return phase.equals("Succeeded") || phase.equals("Failed");
    }

    /** The pod as this change leaves it, or null if it is deleted or has finished. */
    public static @Nullable PodInfo after(Change change, String origin) {
        return change instanceof Change.Stored pod && !isFinished(pod.object()) ? parse(pod.object(), origin) : null;
    }

    private static PodInfo parse(JsonNode pod, String origin) {
        Meta meta = Meta.of(pod);
        Conditions conditions = Conditions.of(pod.path("status"));
        String node = Json.text(pod.at("/spec/nodeName")).intern();
        Attempt attempt = Attempt.of(meta.labels(), origin).orElse(null);
        String unschedulable =
                conditions.reason("PodScheduled").equals("Unschedulable") ? conditions.message("PodScheduled") : "";
        AntiAffinityInfo resident = AntiAffinityInfo.parse(meta.key().namespace(), pod);
        StartupStatus startup = attempt == null || meta.deleting()
                ? StartupStatus.CLEAR
                : StartupStatus.parse(pod, meta.key().namespace(), unschedulable);
        return new PodInfo(
                meta.key(),
                meta.uid(),
                node,
                PodRequests.of(pod.path("spec")).with(Resources.PODS, 1),
                attempt,
                meta.labels().getOrDefault(Names.POD_SET_LABEL, ""),
                attempt == null ? "" : Json.text(pod.at("/spec/serviceAccountName")),
                meta.deleting(),
                !pod.at("/spec/schedulingGates").isEmpty(),
                conditions.isTrue("Ready"),
                attempt != null && PodHealth.isWell(pod),
                unschedulable,
                startup,
                node.isEmpty() || resident.aversions().isEmpty() ? null : resident,
                // A missing object is reported as such, with its remedy.
                attempt == null || startup instanceof StartupStatus.MissingObject
                        ? null
                        : ObservedFailure.in(pod).orElse(null));
    }

    boolean isUnschedulable() {
        return !isBound() && !deleting && !unschedulable.isEmpty();
    }

    String whyUnschedulable() {
        return "pod %s is unschedulable: %s".formatted(key.name(), unschedulable);
    }

    public boolean isBound() {
        return !node.isEmpty();
    }
}
