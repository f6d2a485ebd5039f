package fairlead.cli.client;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for something to come true in a cluster. */
public final class Poll {
    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long LONGEST_PAUSE_MILLIS = 2000;

    private Poll() {}

    /** False if the time ran out. A limit of zero is none. */
    public static boolean until(Duration limit, BooleanSupplier condition) {
        long start = System.nanoTime();
        long pause = FIRST_PAUSE_MILLIS;
        while (!condition.getAsBoolean()) {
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
            pause = Math.min(LONGEST_PAUSE_MILLIS, pause * 3 / 2);
        }
        return true;
    }
}
