package fairlead.api.review;

import fairlead.api.Json;
import fairlead.api.nodes.InterPodRules;
import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.PodShape;
import fairlead.api.nodes.PodToleration;
import fairlead.api.resources.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What a worker makes of one pod set.
 *
 * @param sent the pod as it was sent for review, which is without its flavors
 * @param admitted the same pod after the worker's admission
 * @param interPod the rules that admission adds; tracked also if only other pods' rules concern this pod
 * @param quotaCharges by {@link QuotaNodes quota node}, what one pod takes there
 */
public record PodChanges(
        PodShape sent, PodShape admitted, InterPodRules interPod, Map<String, Resources> quotaCharges) {
    private static final PodShape.Term NO_NODE = new PodShape.Term(List.of(), List.of());

    public PodChanges {
        Objects.requireNonNull(sent, "sent");
        Objects.requireNonNull(admitted, "admitted");
        Objects.requireNonNull(interPod, "interPod");
        quotaCharges = Json.orEmpty(quotaCharges);
    }

    public boolean changesAnything() {
        return !sent.equals(admitted) || !keepsPodsPlain();
    }

    /** Whether a count of places still decides the fit. */
    public boolean keepsPodsPlain() {
        return !interPod.isTracked() && quotaCharges.isEmpty();
    }

    /** Whatever the pod set has beyond the pod that was sent, such as a flavor's labels, stays. */
    PodSet applyTo(PodSet podSet) {
        PodShape shape = podSet.shape();
        Map<String, String> moreLabels = new HashMap<>(shape.nodeSelector());
        moreLabels.entrySet().removeAll(sent.nodeSelector().entrySet());
        List<PodToleration> moreTolerations = new ArrayList<>(shape.tolerations());
        moreTolerations.removeAll(sent.tolerations());
        PodShape changed = admitted.with(moreLabels, moreTolerations)
                .withRequests(admitted.requests().equals(sent.requests()) ? shape.requests() : admitted.requests());
        // Admission refuses a pod whose selector contradicts the one that it adds.
        return podSet.withInterPod(podSet.interPod().and(interPod))
                .withShape(
                        admitted.conflictWith(moreLabels).isPresent()
                                ? new PodShape(
                                        changed.requests(),
                                        changed.nodeSelector(),
                                        List.of(NO_NODE),
                                        changed.tolerations(),
                                        changed.nodeName())
                                : changed);
    }
}
