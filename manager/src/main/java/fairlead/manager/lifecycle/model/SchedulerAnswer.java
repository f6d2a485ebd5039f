package fairlead.manager.lifecycle.model;

import fairlead.api.Attempt;
import fairlead.api.Problem;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.workload.Placement;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the scheduler has decided for a workload, and the hub has not stored yet.
 *
 * @param version the resourceVersion of the Workload that the placement was decided for, and is written against
 * @param inDoubt whether a write got no clear answer since, so that the admission may have been stored
 */
public record SchedulerAnswer(
        @Nullable Placement placement,
        @Nullable String version,
        boolean inDoubt,
        @Nullable Preemption preemption) {
    public static final SchedulerAnswer NONE = new SchedulerAnswer(null, null, false, null);

    public record Preemption(Attempt attempt, Problem why) {}

    public SchedulerAnswer after(Placement decision, @Nullable HubWorkload workload) {
        // Nothing has been stored or started for a workload that awaits a review, so it simply lets go.
        if (decision instanceof Placement.Preempted && placement instanceof Placement.AwaitReview) {
            return waiting(Optional.empty());
        }
        return decision instanceof Placement.Preempted victim && workload != null
                ? new SchedulerAnswer(placement, version, inDoubt, new Preemption(workload.attempt(), victim.why()))
                : new SchedulerAnswer(decision, versionOf(workload), false, preemption);
    }

    /** Replaces the placement with a reason to wait, or with nothing. */
    public SchedulerAnswer waiting(Optional<Problem> why) {
        return new SchedulerAnswer(why.map(Placement.Wait::new).orElse(null), version, inDoubt, preemption);
    }

    public SchedulerAnswer doubted() {
        return new SchedulerAnswer(placement, version, true, preemption);
    }

    /** The answer once a review is no longer awaited, since it has come or will not. */
    public SchedulerAnswer afterReviews(Predicate<Placement.AwaitReview> isAwaited) {
        return placement instanceof Placement.AwaitReview review && !isAwaited.test(review)
                ? waiting(Optional.empty())
                : this;
    }

    /** The answer without the parts that events have overtaken. */
    public SchedulerAnswer stillValid(@Nullable HubWorkload workload, QueueCatalog catalog, boolean writeInFlight) {
        // Once another version is known, the admission has been stored or never can be. So an admission whose write
        // timed out keeps its quota until exactly then.
        boolean outdated = assumed().isPresent() && !Objects.equals(version, versionOf(workload));
        // An admission that was never sent can be taken back if its queue has stopped.
        boolean queueStopped = assumed()
                .flatMap(admission ->
                        catalog.clusterQueue(admission.clusterQueue()).fault())
                .isPresent();
        boolean overtaken = outdated || (queueStopped && !writeInFlight && !inDoubt);
        boolean stillPreempted = preemption != null
                && workload != null
                && preemption.attempt().equals(workload.attempt())
                && (workload.admission() != null || (assumed().isPresent() && !overtaken));
        return new SchedulerAnswer(overtaken ? null : placement, version, inDoubt, stillPreempted ? preemption : null);
    }

    /** The admission that the scheduler counts, and that is yet to be stored. */
    public Optional<Admission> assumed() {
        return placement instanceof Placement.Dispatch dispatch
                ? Optional.of(dispatch.reservation().admission())
                : Optional.empty();
    }

    public Optional<Problem> whyWaits() {
        return placement instanceof Placement.Wait wait ? Optional.of(wait.why()) : Optional.empty();
    }

    private static @Nullable String versionOf(@Nullable HubWorkload workload) {
        return workload == null ? null : workload.meta().resourceVersion();
    }
}
