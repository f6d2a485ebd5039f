package fairlead.manager.scheduler;

import fairlead.manager.scheduler.placement.Plan;
import fairlead.manager.scheduler.snapshot.Nomination;
import fairlead.manager.scheduler.workload.PendingWorkload;
import fairlead.manager.scheduler.workload.Placement;
import java.util.Optional;

/** What a {@link SchedulingCycle} wants done for one workload. It has no effect until it is committed. */
public sealed interface Proposal {
    PendingWorkload workload();

    record Admit(PendingWorkload workload, Plan.Admit plan) implements Proposal {}

    record Preempt(PendingWorkload workload, Plan.Preempt plan) implements Proposal {}

    /**
     * The workload goes on waiting.
     *
     * @param nomination what is set aside for it from now on
     * @param answer present for a workload that has had its turn, and so is answered in every cycle, or that needs a review
     */
    record Wait(PendingWorkload workload, Optional<Nomination> nomination, Optional<Placement> answer)
            implements Proposal {}
}
