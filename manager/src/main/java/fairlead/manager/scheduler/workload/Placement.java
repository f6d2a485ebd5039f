package fairlead.manager.scheduler.workload;

import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;

/** The scheduler's answer for a workload. */
public sealed interface Placement {
    /** {@code hasEvicted} says that other workloads were preempted for this one. */
    record Dispatch(Claim.Reserved reservation, boolean hasEvicted) implements Placement {}

    record Wait(Problem why) implements Placement {
        /** The lifecycle also meets this reason in stored conditions. */
        public static final String FITS_NO_CLUSTER = "FitsNoCluster";
    }

    /** An admitted workload must make way. The reason is that of Kueue's Preempted condition. */
    record Preempted(Problem why, ObjectKey forWorkload, String forQueue) implements Placement {}
}
