package fairlead.cli.client;

import fairlead.cli.limits.CliLimits;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for something to come true in a cluster. */
public final class Poll {
    private Poll() {}

    /** False if the time ran out. A limit of zero waits for ever. */
    public static boolean until(Duration limit, BooleanSupplier condition) {
        long start = System.nanoTime();
        for (int tries = 1; !condition.getAsBoolean(); tries++) {
            long pause = CliLimits.POLL.after(tries).toMillis();
            long left = limit.isZero()
                    ? pause
                    : limit.minusNanos(System.nanoTime() - start).toMillis();
            if (left <= 0) {
                return false;
            }
            try {
                Thread.sleep(Math.min(pause, left));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new CommandException("the wait was interrupted.");
            }
        }
        return true;
    }
}
