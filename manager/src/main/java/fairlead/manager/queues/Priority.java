package fairlead.manager.queues;

import fairlead.api.kueue.workload.WorkloadSpec.PriorityClassRef;
import org.jspecify.annotations.Nullable;

/** A job's priority, and the class that it comes from, if any. */
public record Priority(int value, @Nullable PriorityClassRef source) {
    public static final Priority DEFAULT = new Priority(0, null);
}
