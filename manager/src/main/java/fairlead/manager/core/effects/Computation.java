package fairlead.manager.core.effects;

import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.SchedulingCycle;
import java.util.Map;

/** The result of an {@link Effect.Compute}. It is computed from a snapshot, which may be outdated when it arrives. */
public sealed interface Computation {
    record Cycle(SchedulingCycle.Result result) implements Computation {}

    /** Why these workloads wait. */
    record Reasons(Map<ObjectKey, Problem> byWorkload) implements Computation {}
}
