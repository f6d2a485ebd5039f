package fairlead.api;

import java.time.Duration;
import java.util.random.RandomGenerator;

/** Delays that double with each failure, up to a limit. */
public record Backoff(Duration first, Duration limit) {
    /** A random time from half the delay to all of it, so that clients that failed together do not retry together. */
    public Duration after(int failures, RandomGenerator jitter) {
        long millis = after(failures).toMillis();
        return Duration.ofMillis(jitter.nextLong(millis / 2, millis + 1));
    }

    public Duration after(int failures) {
        Duration delay = first.multipliedBy(1L << Math.min(Math.max(failures - 1, 0), 20));
        return delay.compareTo(limit) < 0 ? delay : limit;
    }
}
