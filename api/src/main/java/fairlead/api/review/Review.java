package fairlead.api.review;

import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.QuotaNodes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A worker's answer to a {@link ReviewRequest}.
 *
 * @param changes by pod set, for those that the worker would not take just as they are written
 */
public record Review(
        Map<String, PodChanges> changes, @Nullable Objection objection) {
    public static final Review AS_WRITTEN = new Review(Map.of(), null);

    /**
     * Why the job could not start on the worker.
     *
     * @param why a phrase that follows the cluster's name
     * @param certain false if the pods of the job's controller may fare better than the dry run, which a policy can tell apart
     */
    public record Objection(String why, boolean certain) {
        public Objection {
            why = Text.oneLine(Objects.requireNonNull(why, "why"));
        }
    }

    public Review {
        changes = Json.orEmpty(changes);
    }

    /** The pod sets as the worker would admit them, followed by their shadows in its ResourceQuotas. */
    public List<PodSet> applyTo(List<PodSet> podSets) {
        List<PodSet> admitted = new ArrayList<>();
        List<PodSet> shadows = new ArrayList<>();
        for (PodSet podSet : podSets) {
            PodChanges change = changes.get(podSet.name());
            admitted.add(change == null ? podSet : change.applyTo(podSet));
            if (change != null) {
                change.quotaCharges().forEach((node, charge) -> shadows.add(QuotaNodes.shadowOf(podSet, node, charge)));
            }
        }
        admitted.addAll(shadows);
        return admitted;
    }
}
