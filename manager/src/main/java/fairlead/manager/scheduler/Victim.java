package fairlead.manager.scheduler;

import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;

/** A workload to evict, and by what right. */
record Victim(Holder holder, Ground ground) {
    enum Ground {
        IN_QUEUE("InClusterQueue", "which ranks higher in the same ClusterQueue"),
        RECLAIM("InCohortReclamation", "whose queue reclaims the quota that it lent"),
        WHILE_BORROWING("InCohortReclaimWhileBorrowing", "which has a higher priority and borrows in the same cohort"),
        FAIR_SHARE("InCohortFairSharing", "whose queue has less than its fair share of the cohort");

        private final String reason;
        private final String clause;

        Ground(String reason, String clause) {
            this.reason = reason;
            this.clause = clause;
        }
    }

    Problem why(ObjectKey preemptor) {
        return new Problem(
                ground.reason,
                "Preempted to make way for %s, %s. The job is queued again."
                        .formatted(WorkloadNames.of(preemptor, holder.key()), ground.clause));
    }
}
