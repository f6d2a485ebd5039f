package fairlead.manager.scheduler;

import fairlead.manager.scheduler.placement.Prechecks;
import fairlead.manager.scheduler.snapshot.Snapshot;

/** Lets the tests of other packages run a cycle that remembers nothing of earlier cycles. */
public final class UncachedCycle {
    private UncachedCycle() {}

    public static SchedulingCycle.Result on(Snapshot snapshot, int maxChanges) {
        return new SchedulingCycle(snapshot, new Prechecks(), maxChanges).run();
    }
}
