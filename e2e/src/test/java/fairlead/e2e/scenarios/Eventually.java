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
                .pollInterval(Duration.ofMillis(150))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .untilAsserted(assertions);
    }
}
