package fairlead.agent.core.pods;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.elastic.GatedPod;
import fairlead.api.faults.PodEnd;
import fairlead.api.kinds.pods.ReplicatedKind;
import fairlead.api.kinds.pods.ReportedPod;
import fairlead.api.kube.Change;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.InterPodRules;
import fairlead.api.protocol.PodHealth;
import fairlead.api.resources.Resources;
import fairlead.api.topology.HeldPod;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What is kept of an unfinished pod, whoever owns it.
 *
 * @param node empty until the pod is bound
 * @param account its ServiceAccount, if the pod is an attempt's
 * @param healthy true only for an attempt's pod, as is {@code running}
 * @param unschedulable the scheduler's explanation, if it has found no node for the pod
 * @param placeholderPriority negative for a placeholder, and otherwise zero
 * @param owner the UID of its controller, if the pod is an attempt's
 * @param created the start of the epoch unless the pod is an attempt's
 * @param grace its deletionGracePeriodSeconds, if it is being deleted
 * @param preempting whether the scheduler is evicting other pods for it
 * @param pullSecrets empty unless an attempt's pod fails to pull an image
 * @param observedFailure present only for an attempt's pod
 * @param end present only for an attempt's bound pod that is being deleted
 * @param held present only for an attempt's pod that gets its topology domain through a gate
 * @param awaitingQuota present only for an attempt's pod that has the gate of elastic jobs
 * @param replica present only for a pod of a StatefulSet that Kueue started, which the watch of copies does not show
 */
public record PodInfo(
        ObjectKey key,
        String uid,
        String node,
        Resources footprint,
        PodCharge charge,
        int placeholderPriority,
        @Nullable Attempt attempt,
        String podSet,
        String account,
        String owner,
        Instant created,
        @Nullable Duration grace,
        boolean gated,
        boolean preempting,
        boolean ready,
        boolean healthy,
        boolean running,
        String unschedulable,
        StartupStatus startup,
        List<String> pullSecrets,
        InterPodRules rules,
        @Nullable ObservedFailure observedFailure,
        @Nullable PodEnd end,
        @Nullable HeldPod held,
        @Nullable GatedPod awaitingQuota,
        @Nullable ReportedPod replica) {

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
        Attempt attempt = Attempt.ofPod(meta.key().namespace(), pod.path("metadata"), origin)
                .orElse(null);
        String unschedulable =
                conditions.reason("PodScheduled").equals("Unschedulable") ? conditions.message("PodScheduled") : "";
        PodCharge charge = PodCharge.parse(pod);
        JsonNode owner = Meta.controllerOf(pod);
        // A job's pods do real work, whatever their priority.
        boolean isWork = meta.labels().containsKey(Names.WORKLOAD_UID_LABEL)
                || Json.text(owner.path("kind")).matches(".*Job|RayCluster|SparkApplication|Pod");
        StartupStatus startup = attempt == null || meta.deleting()
                ? StartupStatus.CLEAR
                : StartupStatus.parse(pod, meta.key().namespace(), unschedulable);
        return new PodInfo(
                meta.key(),
                meta.uid(),
                node,
                charge.requests().with(Resources.PODS, 1),
                charge,
                isWork ? 0 : Math.min(0, pod.at("/spec/priority").asInt(0)),
                attempt,
                attempt == null ? "" : Attempt.podSetOf(meta.labels()),
                attempt == null ? "" : Json.text(pod.at("/spec/serviceAccountName")),
                attempt == null ? "" : Json.text(owner.path("uid")),
                attempt == null ? Instant.EPOCH : meta.created(),
                meta.deleting()
                        ? Duration.ofSeconds(
                                pod.at("/metadata/deletionGracePeriodSeconds").asInt(0))
                        : null,
                !pod.at("/spec/schedulingGates").isEmpty(),
                node.isEmpty()
                        && !Json.text(pod.at("/status/nominatedNodeName")).isEmpty(),
                conditions.isTrue("Ready"),
                attempt != null && PodHealth.isWell(pod),
                attempt != null && PodHealth.runs(pod),
                unschedulable,
                startup,
                startup == StartupStatus.SeeEvents.FAILING_TO_PULL
                        ? pod.at("/spec/imagePullSecrets").findValuesAsString("name")
                        : List.of(),
                InterPodRules.parse(meta.key().namespace().intern(), pod),
                // A missing object is reported as such, with its remedy.
                attempt == null || startup instanceof StartupStatus.MissingObject
                        ? null
                        : ObservedFailure.in(pod).orElse(null),
                attempt == null ? null : PodEnd.of(pod).orElse(null),
                attempt != null && meta.annotations().containsKey(HeldPod.ANNOTATION) ? HeldPod.parse(pod) : null,
                attempt == null ? null : GatedPod.parse(pod).orElse(null),
                attempt != null
                                && attempt.isInherited()
                                && !meta.deleting()
                                && ReplicatedKind.ofPod(pod).isPresent()
                        ? ReportedPod.ofReplica(meta, pod.path("status"))
                        : null);
    }

    public boolean deleting() {
        return grace != null;
    }

    boolean isUnschedulable() {
        return !isBound() && !deleting() && !unschedulable.isEmpty();
    }

    String whyUnschedulable() {
        return "pod %s is unschedulable: %s".formatted(key.name(), unschedulable);
    }

    public boolean isPlaceholder() {
        return placeholderPriority < 0;
    }

    public boolean isBound() {
        return !node.isEmpty();
    }
}
