package fairlead.manager.core.workers;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How long a worker has been out of reach. Only time that a leader has watched counts, so a hub outage adds none. */
final class OutageTimer {
    /** Covers a reconnect, and an agent in a new leader waiting out its predecessor's Lease. */
    private static final Duration BRIEF = Duration.ofSeconds(60);

    /** The core ticks twice a second, so a longer gap between two ticks was a pause of this process. */
    private static final Duration LONGEST_TICK = Duration.ofSeconds(2);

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

    boolean beganWith(@Nullable OutageTimer other) {
        return other != null && Duration.between(since, other.since).abs().compareTo(BRIEF) <= 0;
    }
}
