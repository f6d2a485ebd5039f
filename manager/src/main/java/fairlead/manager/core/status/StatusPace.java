package fairlead.manager.core.status;

import fairlead.manager.limits.Timeouts;
import java.time.Instant;

/** Says when the statuses of queues and clusters are built: at every tick while events come, and seldom while none does. */
public final class StatusPace {
    private Instant busyUntil = Instant.MIN;
    private Instant buildBy = Instant.MIN;
    private boolean isDue;

    public void eventCame(Instant now) {
        busyUntil = now.plus(Timeouts.QUIET_AFTER);
    }

    public void tick(Instant now) {
        isDue |= now.isBefore(busyUntil) || !now.isBefore(buildBy);
    }

    /** Returns whether to build them now. */
    public boolean takeDue(Instant now) {
        boolean wasDue = isDue;
        isDue = false;
        buildBy = wasDue ? now.plus(Timeouts.QUIET_STATUSES) : buildBy;
        return wasDue;
    }
}
