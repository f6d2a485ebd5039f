package fairlead.manager.lifecycle;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.queues.Catalog;
import fairlead.manager.scheduler.Placement;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Everything that one workload's next step depends on.
 *
 * @param placement the scheduler's latest answer; a dispatch here is not stored yet
 * @param avoided clusters that this workload stays away from for now, with the reason
 */
public record Situation(
        ObjectKey key,
        @Nullable HubJob job,
        @Nullable HubWorkload workload,
        @Nullable Placement placement,
        Sighting sighting,
        Map<String, String> avoided,
        long arrival,
        Catalog catalog,
        Instant now) {}
