package fairlead.e2e.scenarios;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Waits until assertions hold, and otherwise fails with the last of them. */
final class Eventually {
    private Eventually() {}

    static void eventually(ThrowingRunnable assertions) {
        Awaitility.await()
                .atMost(Duration.ofSeconds(75))
                .pollDelay(Duration.ZERO)
                // Slower as the wait goes on, since many tests poll at once.
                .pollInterval((polls, previous) -> Duration.ofMillis(Math.min(100 + 25L * polls, 600)))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .untilAsserted(assertions);
    }
}
