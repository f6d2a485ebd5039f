package fairlead.manager.simulation;

import java.time.Duration;

/** How long a process, or a part of one, lives. What it was waiting for does not happen once it is over. */
final class Lifetime {
    private final Timeline time;
    private boolean over;

    Lifetime(Timeline time) {
        this.time = time;
    }

    void end() {
        over = true;
    }

    boolean isOver() {
        return over;
    }

    Runnable whileAlive(Runnable action) {
        return () -> {
            if (!over) {
                action.run();
            }
        };
    }

    void after(Duration delay, Runnable action) {
        time.after(delay, whileAlive(action));
    }

    void every(Duration period, Runnable action) {
        after(period, () -> {
            action.run();
            every(period, action);
        });
    }
}
