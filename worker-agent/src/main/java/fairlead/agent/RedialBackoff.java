package fairlead.agent;

import fairlead.api.Backoff;
import java.time.Duration;
import java.util.Random;

/** How long an agent waits before it dials again. */
final class RedialBackoff {
    private static final Backoff UNREACHABLE = new Backoff(Duration.ofMillis(200), Duration.ofSeconds(3));

    /** While a standby answers, the leader is behind the same address or about to be, so it is sought more eagerly. */
    private static final Backoff SEEK_LEADER = new Backoff(Duration.ofMillis(100), Duration.ofMillis(400));

    /** Tries at that pace, which outlast a takeover. */
    private static final int EAGER_TRIES = 100;

    /** A session that lasted this long was a good one, so the backoff starts over. */
    private static final Duration STABLE = Duration.ofSeconds(10);

    private int tries;
    private int failuresSinceStandby;

    /** In a takeover the address leads now to the standby and now to the manager that has gone. That is no outage. */
    Duration after(Duration lasted, boolean metStandby, Random random) {
        if (lasted.compareTo(STABLE) > 0) {
            tries = 0;
            failuresSinceStandby = 0;
        }
        if (++tries <= EAGER_TRIES && metStandby) {
            failuresSinceStandby = 0;
            return SEEK_LEADER.after(tries, random);
        }
        return UNREACHABLE.after(++failuresSinceStandby, random);
    }
}
