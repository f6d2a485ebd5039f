package fairlead.manager.core.workloads;

import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.rules.Evictions;
import fairlead.manager.scheduler.workload.Avoidance;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The clusters on which one workload has lately failed to start. */
final class AvoidedClusters {
    /** Where no other cluster could run the job, this is the longest that it waits before it is tried there again. */
    private static final Duration LONGEST_BACKOFF = Duration.ofMinutes(1);

    private record Failure(String why, Instant at, Duration avoidFor) {}

    private final Map<String, Failure> byCluster = new TreeMap<>();
    private String jobDigest = "";

    void follow(@Nullable HubJob job, @Nullable HubWorkload workload, Instant now) {
        // An edit may be what mends the job.
        if (job != null && !job.digest().equals(jobDigest)) {
            jobDigest = job.digest();
            byCluster.clear();
        }
        if (workload != null) {
            Evictions.avoidance(workload)
                    .ifPresent(time -> byCluster.put(
                            workload.cluster(),
                            new Failure(workload.eviction().orElseThrow().message(), now, time)));
        }
        byCluster.values().removeIf(failure -> !now.isBefore(failure.at().plus(failure.avoidFor())));
    }

    Map<String, Avoidance> at(Instant now) {
        Map<String, Avoidance> avoided = new TreeMap<>();
        byCluster.forEach((cluster, failure) -> avoided.put(
                cluster, new Avoidance(failure.why(), now.isBefore(failure.at().plus(LONGEST_BACKOFF)))));
        return avoided;
    }

    boolean isEmpty() {
        return byCluster.isEmpty();
    }
}
