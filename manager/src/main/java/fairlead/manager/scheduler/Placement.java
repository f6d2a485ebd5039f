package fairlead.manager.scheduler;

import fairlead.api.Problem;

/** The scheduler's answer to a waiting workload. */
public sealed interface Placement {
    record Dispatch(Claim.Holding holding) implements Placement {}

    record Wait(Problem why) implements Placement {}
}
