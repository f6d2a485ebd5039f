package fairlead.manager.simulation.engine;

/** Runs a task shortly after it is asked for, and only once for a burst of requests. */
public final class Debouncer {
    private final Timeline time;
    private final int mostMillis;
    private final Runnable work;
    private boolean pending;

    public Debouncer(Timeline time, int mostMillis, Runnable work) {
        this.time = time;
        this.mostMillis = mostMillis;
        this.work = work;
    }

    public void ask() {
        if (!pending) {
            pending = true;
            time.after(time.millis(0, mostMillis), () -> {
                pending = false;
                work.run();
            });
        }
    }
}
