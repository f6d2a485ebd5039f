package fairlead.manager.lifecycle.input;

import fairlead.api.protocol.PodHealth;
import fairlead.manager.lifecycle.model.Eviction;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.WorkloadSource;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.scheduler.quota.Destination;
import fairlead.manager.scheduler.workload.Avoidance;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What this manager has seen of a workload over time. None of it is stored: a new leader starts its clocks again.
 *
 * @param visibleSince since when both the job and its cluster have been visible without a break; null while either is not
 * @param failedStarts by cluster, the starts that failed there lately
 * @param jobDigest of the job that those starts failed for
 */
public record Observations(
        @Nullable Instant visibleSince,
        UnreadyPods unreadyPods,
        Map<String, FailedStart> failedStarts,
        @Nullable String jobDigest) {
    public static final Observations NONE = new Observations(null, UnreadyPods.NONE, Map.of(), null);

    record FailedStart(String why, Instant retryAt, Instant avoidUntil) {}

    public Observations after(
            WorkloadSource source,
            @Nullable HubWorkload workload,
            CopyState copy,
            @Nullable PodHealth health,
            Instant now) {
        String digest = source.visibleJob().map(HubJob::digest).orElse(jobDigest);
        // An edit may have mended the job, so it gets another chance everywhere.
        Map<String, FailedStart> failed = new HashMap<>(Objects.equals(digest, jobDigest) ? failedStarts : Map.of());
        if (workload != null && workload.destination() instanceof Destination.Worker worker) {
            failedStart(workload, now).ifPresent(start -> failed.put(worker.name(), start));
        }
        failed.values().removeIf(start -> !now.isBefore(start.avoidUntil()));
        boolean visible = source.visibleJob().isPresent() && !(copy instanceof CopyState.OutOfReach);
        return new Observations(
                visible ? Objects.requireNonNullElse(visibleSince, now) : null,
                unreadyPods.after(health, now),
                Map.copyOf(failed),
                digest);
    }

    public Map<String, Avoidance> avoidedClusters(Instant now) {
        Map<String, Avoidance> avoided = new TreeMap<>();
        failedStarts.forEach(
                (cluster, start) -> avoided.put(cluster, new Avoidance(start.why(), now.isBefore(start.retryAt()))));
        return avoided;
    }

    /** The times at which {@link #avoidedClusters} changes. */
    public Stream<Instant> alarms() {
        return failedStarts.values().stream().flatMap(start -> Stream.of(start.retryAt(), start.avoidUntil()));
    }

    private static Optional<FailedStart> failedStart(HubWorkload workload, Instant now) {
        Eviction eviction = workload.eviction().orElse(null);
        if (eviction == null || !eviction.reason().blamesWorker()) {
            return Optional.empty();
        }
        int forgiven = eviction.reason() == Eviction.Reason.COPY_LOST ? Thresholds.LOST_COPIES_FORGIVEN : 0;
        int failures = workload.evictionsFor(eviction.reason()) + 1 - forgiven;
        Instant avoidUntil = now.plus(Timeouts.AVOID_AFTER_FAILED_START.after(failures));
        return failures > 0
                ? Optional.of(new FailedStart(eviction.message(), now.plus(Timeouts.RETRY_AVOIDED_CLUSTER), avoidUntil))
                : Optional.empty();
    }
}
