package fairlead.manager.simulation;

/** A piece of work that runs shortly after it is asked for, once for a whole burst of requests. */
final class Soon {
    private final Timeline time;
    private final int mostMillis;
    private final Runnable work;
    private boolean pending;

    Soon(Timeline time, int mostMillis, Runnable work) {
        this.time = time;
        this.mostMillis = mostMillis;
        this.work = work;
    }

    void ask() {
        if (!pending) {
            pending = true;
            time.after(time.millis(0, mostMillis), () -> {
                pending = false;
                work.run();
            });
        }
    }
}
