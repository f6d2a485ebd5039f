package fairlead.manager.scheduler.preemption;

import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import fairlead.manager.scheduler.workload.WorkloadNames;

/** A workload to evict, and by what right. */
public record Victim(AdmittedWorkload workload, Reason reason) {
    public enum Reason {
        IN_QUEUE("InClusterQueue", "which ranks higher in the same ClusterQueue"),
        RECLAIM("InCohortReclamation", "whose queue reclaims the quota that it lent"),
        WHILE_BORROWING("InCohortReclaimWhileBorrowing", "which has a higher priority and borrows in the same cohort"),
        FAIR_SHARE("InCohortFairSharing", "whose queue has less than its fair share of the cohort");

        private final String reason;
        private final String clause;

        Reason(String reason, String clause) {
            this.reason = reason;
            this.clause = clause;
        }
    }

    public Problem why(ObjectKey preemptor) {
        return new Problem(
                reason.reason,
                "Preempted to make way for %s, %s. The job is queued again."
                        .formatted(WorkloadNames.of(preemptor, workload.key()), reason.clause));
    }
}
