package fairlead.sandbox.host;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** Waits for conditions, with timeout messages that say where to look. */
public final class Wait {
    /** Generous, because a small machine starts a dozen servers at once. */
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private Wait() {}

    /** Waits for a condition. The detail is computed only if the wait times out. */
    public static void until(String what, Callable<Boolean> condition, Supplier<String> detail) {
        until(what, TIMEOUT, condition, detail);
    }

    public static void until(String what, Duration timeout, Callable<Boolean> condition, Supplier<String> detail) {
        try {
            Awaitility.await()
                    .atMost(timeout)
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(150))
                    .pollInSameThread()
                    .dontCatchUncaughtExceptions()
                    .until(condition);
        } catch (ConditionTimeoutException e) {
            throw new SandboxException(
                    "Waited %d s in vain for %s. %s".formatted(timeout.toSeconds(), what, detail.get()), e);
        }
    }
}
