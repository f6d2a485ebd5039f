package fairlead.manager.scheduler.workload;

import fairlead.manager.limits.Timeouts;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * For how long one attempt of a workload can keep its quota and room.
 *
 * @param toRun from its admission until it is told to stop; empty if nothing will stop it
 * @param toStop from then, or from an eviction, until its last pod has gone
 */
public record TimeLimit(Optional<Duration> toRun, Duration toStop) {
    public static final TimeLimit NONE = new TimeLimit(Optional.empty(), Duration.ZERO);

    /** A limit for pods that stop at once. */
    public static TimeLimit of(Duration toRun) {
        return new TimeLimit(Optional.of(toRun), Duration.ZERO);
    }

    /** How long a stop takes if the pods use their whole grace period and nothing else is slow. */
    public Duration likelyToStop() {
        return Collections.max(List.of(Duration.ZERO, toStop.minus(Timeouts.STOP_MARGIN)));
    }

    /** From its admission until its last pod has gone. */
    public Optional<Duration> total() {
        return toRun.map(toStop::plus);
    }

    /** When an attempt that is admitted at this time will have left, at the latest. */
    public Optional<Instant> endsBy(Instant start) {
        return total().map(start::plus);
    }
}
