package fairlead.api;

import java.time.Duration;

/** Delays that double with each failure, up to a limit. */
public record Backoff(Duration first, Duration limit) {
    public Duration after(int failures) {
        Duration delay = first.multipliedBy(1L << Math.min(Math.max(failures - 1, 0), 20));
        return delay.compareTo(limit) < 0 ? delay : limit;
    }
}
