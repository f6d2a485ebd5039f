package fairlead.manager.core.workers;

import fairlead.manager.core.Core;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** How long a worker has been out of reach. It counts only time that a leader has watched, so no outage of the hub's adds to it. */
final class OutageTimer {
    /** Covers a reconnect, and an agent in a new leader waiting out its predecessor's Lease. */
    private static final Duration BRIEF = Duration.ofSeconds(60);

    /** A longer gap between two ticks was a pause of this process. */
    private static final Duration LONGEST_TICK = Core.TICK.multipliedBy(4);

    private final Instant since;
    private Instant lastTick;
    private Duration counted = Duration.ZERO;

    OutageTimer(Instant now) {
        since = now;
        lastTick = now;
    }

    void tick(boolean counts, Instant now) {
        if (counts) {
            counted = counted.plus(Collections.min(List.of(Duration.between(lastTick, now), LONGEST_TICK)));
        }
        lastTick = now;
    }

    boolean isBrief() {
        return lastTick.isBefore(since.plus(BRIEF));
    }

    boolean exceeds(Duration timeout) {
        return counted.compareTo(timeout) > 0;
    }

    boolean beganWith(OutageTimer other) {
        return Duration.between(since, other.since).abs().compareTo(BRIEF) <= 0;
    }
}
