package fairlead.manager.scheduler.workload;

import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;
import java.util.List;
import java.util.Optional;

/** The scheduler's answer for a workload. */
public sealed interface Placement {
    /** {@code hasEvicted} says that other workloads were preempted for this one. */
    record Dispatch(Claim.Reserved reservation, boolean hasEvicted) implements Placement {}

    record Wait(Problem why) implements Placement {
        /** The lifecycle also meets this reason in stored conditions. */
        public static final String FITS_NO_CLUSTER = "FitsNoCluster";
    }

    /**
     * The plan rests on a cluster that has not reviewed the workload's pods. The workload is planned for again once it has.
     *
     * @param clusters those to ask, that cluster first
     * @param assumed the quota and room that the workload keeps meanwhile, so that it loses no turn
     */
    record AwaitReview(String review, List<String> clusters, Optional<Claim.Reserved> assumed) implements Placement {
        public AwaitReview keeping(Claim.Reserved reservation) {
            return new AwaitReview(review, clusters, Optional.of(reservation));
        }
    }

    /** An admitted workload must make way. The reason is that of Kueue's Preempted condition. */
    record Preempted(Problem why, ObjectKey forWorkload, String forQueue) implements Placement {}
}
