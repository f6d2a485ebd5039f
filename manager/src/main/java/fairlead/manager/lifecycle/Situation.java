package fairlead.manager.lifecycle;

import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.manager.queues.Catalog;
import fairlead.manager.scheduler.Placement;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Everything that one workload's next step depends on.
 *
 * @param kindIsWatched whether a missing job is known to be missing
 * @param placement the scheduler's latest answer; a dispatch here is not stored yet
 * @param hubPods the names of its unfinished pods on the hub itself
 * @param avoided clusters that this workload stays away from for now, with the reason
 * @param futile a write that the hub has shown to have no effect, as when its CRD prunes what a worker's keeps
 */
public record Situation(
        ObjectKey key,
        @Nullable HubJob job,
        @Nullable HubWorkload workload,
        boolean kindIsWatched,
        @Nullable Placement placement,
        Sighting sighting,
        Set<String> hubPods,
        Map<String, String> avoided,
        @Nullable Request futile,
        long arrival,
        Catalog catalog,
        Instant now) {

    boolean isWorthwhile(Step.Write write) {
        return !write.request().equals(futile);
    }
}
