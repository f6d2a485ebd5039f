package fairlead.manager.core.workers;

import fairlead.manager.limits.Timeouts;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How long a worker has been out of reach. Only time that a leader has watched counts, so a hub outage adds none. */
final class OutageTimer {
    private final Instant since;
    private Instant lastTick;
    private Duration counted = Duration.ZERO;

    OutageTimer(Instant now) {
        since = now;
        lastTick = now;
    }

    void tick(boolean counts, Instant now) {
        if (counts) {
            counted =
                    counted.plus(Collections.min(List.of(Duration.between(lastTick, now), Timeouts.LONGEST_CORE_TICK)));
        }
        lastTick = now;
    }

    boolean isBrief() {
        return lastTick.isBefore(since.plus(Timeouts.BRIEF_OUTAGE));
    }

    boolean exceeds(Duration timeout) {
        return counted.compareTo(timeout) > 0;
    }

    boolean beganWith(@Nullable OutageTimer other) {
        return other != null && Duration.between(since, other.since).abs().compareTo(Timeouts.BRIEF_OUTAGE) <= 0;
    }
}
