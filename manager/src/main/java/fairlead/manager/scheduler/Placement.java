package fairlead.manager.scheduler;

import fairlead.api.Problem;

/** The scheduler's answer for a workload. */
public sealed interface Placement {
    record Dispatch(Claim.Holding holding) implements Placement {}

    record Wait(Problem why) implements Placement {
        public static final String FITS_NO_CLUSTER = "FitsNoCluster";
    }

    /** For one that holds quota: it must make way. The reason is that of Kueue's Preempted condition. */
    record Preempted(Problem why, String forQueue) implements Placement {}
}
