package fairlead.agent;

import fairlead.agent.limits.Timeouts;
import java.time.Duration;
import java.util.Random;

/** How long an agent waits before it dials again. */
final class RedialBackoff {

    private int tries;
    private int failuresSinceStandby;

    /** During a failover, dials reach the standby and the dead leader in turn, so a standby resets the failures. */
    Duration after(Duration lasted, boolean metStandby, Random random) {
        if (lasted.compareTo(Timeouts.STABLE_CONNECTION) > 0) {
            tries = 0;
            failuresSinceStandby = 0;
        }
        if (++tries <= Timeouts.MAX_FAST_REDIALS && metStandby) {
            failuresSinceStandby = 0;
            return Timeouts.REDIAL_AFTER_STANDBY.after(tries, random);
        }
        return Timeouts.REDIAL.after(++failuresSinceStandby, random);
    }
}
