package fairlead.manager.login;

import fairlead.manager.limits.Timeouts;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/** Runs a refresh of credentials whenever the last one says so, and never two at once. Use from one Vert.x context. */
final class RefreshLoop {
    private final Vertx vertx;
    private final Supplier<Future<Duration>> refresh;
    private long timer = -1;
    private long lastEnded;
    private long due;
    private int failures;
    private boolean waiting;
    private boolean stopped;

    /** {@code refresh} gives the time until the next refresh. One that fails is repeated with a backoff. */
    RefreshLoop(Vertx vertx, Supplier<Future<Duration>> refresh) {
        this.vertx = vertx;
        this.refresh = refresh;
    }

    void start() {
        if (stopped) {
            return;
        }
        waiting = false;
        // Through compose, an exception counts as a failed refresh and does not end the loop.
        Future.succeededFuture().compose(unused -> refresh.get()).onComplete(result -> {
            lastEnded = System.nanoTime();
            failures = result.succeeded() ? 0 : failures + 1;
            schedule(
                    result.succeeded()
                            ? result.result()
                            : Timeouts.RETRY_LOGIN.after(failures, ThreadLocalRandom.current()));
        });
    }

    /** Brings the next refresh forward after a 401. Refreshes that fail keep their backoff. */
    void rejected() {
        if (failures == 0) {
            within(Timeouts.REFRESH_AFTER_REJECTION.minusNanos(System.nanoTime() - lastEnded));
        }
    }

    /** Has the next refresh start within this time, unless one is running. */
    void within(Duration limit) {
        if (waiting && limit.compareTo(Duration.ofNanos(due - System.nanoTime())) < 0) {
            schedule(limit);
        }
    }

    boolean isFailing() {
        return failures > 0;
    }

    void stop() {
        stopped = true;
        vertx.cancelTimer(timer);
    }

    private void schedule(Duration delay) {
        vertx.cancelTimer(timer);
        if (!stopped) {
            waiting = true;
            due = System.nanoTime() + delay.toNanos();
            timer = vertx.setTimer(Math.max(1, delay.toMillis()), id -> start());
        }
    }
}
