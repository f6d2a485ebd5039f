package fairlead.manager.queues;

import fairlead.api.Backoff;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * What the Configuration says about queueing.
 *
 * @param podsReady empty if jobs may take any time to become ready
 * @param retention how long a finished Workload is kept; empty for as long as its job
 * @param workerLostTimeout how long a worker may be out of reach before it is taken for lost
 */
public record QueueingPolicy(
        SchedulerConfig rules,
        Optional<PodsReady> podsReady,
        Optional<Duration> retention,
        Duration workerLostTimeout) {
    public static final Duration DEFAULT_WORKER_LOST_TIMEOUT = Duration.ofMinutes(15);
    public static final QueueingPolicy DEFAULT = new QueueingPolicy(
            SchedulerConfig.DEFAULT, Optional.of(PodsReady.DEFAULT), Optional.empty(), DEFAULT_WORKER_LOST_TIMEOUT);

    /**
     * Kueue's {@code waitForPodsReady}.
     *
     * @param recoveryTimeout empty if a job that was ready once may take any time to become ready again
     * @param keepsPlace whether a job that timed out queues by its creation, instead of by its eviction
     * @param retries how often a job is requeued before it is deactivated; empty for no limit
     * @param onlyIfStuck whether the timer runs only while the same pod stays unready, or the job has no pod
     */
    public record PodsReady(
            Duration timeout,
            Optional<Duration> recoveryTimeout,
            boolean keepsPlace,
            OptionalInt retries,
            Backoff backoff,
            boolean onlyIfStuck) {
        public static final PodsReady DEFAULT = new PodsReady(
                Duration.ofMinutes(30),
                Optional.of(Duration.ofMinutes(30)),
                false,
                OptionalInt.empty(),
                new Backoff(Duration.ofMinutes(1), Duration.ofHours(1)),
                true);
    }
}
