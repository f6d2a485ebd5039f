package fairlead.manager.webhook.server;

import fairlead.manager.limits.Thresholds;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Supplier;

/**
 * Lets large requests be read and answered only a few at a time. A flood of them would otherwise take every worker thread,
 * and most of the event loop for its TLS. Use from one Vert.x context.
 */
final class LargeReviews {
    private final Queue<Supplier<Future<?>>> waiting = new ArrayDeque<>();
    private int inFlight;

    /** The review starts in its turn, and gives a future that ends that turn. */
    void add(Supplier<Future<?>> review) {
        waiting.add(review);
        startNext();
    }

    private void startNext() {
        if (inFlight < Thresholds.MAX_LARGE_REVIEWS_IN_FLIGHT && !waiting.isEmpty()) {
            inFlight++;
            waiting.remove().get().onComplete(over -> {
                inFlight--;
                startNext();
            });
        }
    }
}
