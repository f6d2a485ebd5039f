package fairlead.manager.simulation.engine;

import java.time.Duration;

/** The lifetime of a process or a session. Its timers and callbacks are dropped once it has ended. */
public final class Lifetime {
    private final Timeline time;
    private boolean over;

    public Lifetime(Timeline time) {
        this.time = time;
    }

    public void end() {
        over = true;
    }

    public boolean isOver() {
        return over;
    }

    public Runnable whileAlive(Runnable action) {
        return () -> {
            if (!over) {
                action.run();
            }
        };
    }

    public void after(Duration delay, Runnable action) {
        time.after(delay, whileAlive(action));
    }

    public void every(Duration period, Runnable action) {
        after(period, () -> {
            action.run();
            every(period, action);
        });
    }
}
