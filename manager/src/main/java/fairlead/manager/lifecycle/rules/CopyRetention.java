package fairlead.manager.lifecycle.rules;

import fairlead.api.Problem;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.worker.AnnotationSetting;
import fairlead.manager.lifecycle.input.CopyState;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.WorkloadSource;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.scheduler.quota.Admission;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Decides how long a finished job's copy stays on its worker. Keeping a copy only delays the order to remove it. The
 * Workload keeps its finalizer meanwhile, so the copy stays accounted for and any manager can work out the time again.
 */
public record CopyRetention(ReconcileInput input, HubWorkload workload) {
    /** Until when the copy stays. Empty if it is to go now. */
    public Optional<Instant> until() {
        Instant podsDeadline = workload.finishedAt().plus(Timeouts.LAST_PODS);
        boolean holdsRoom = input.copy()
                .in(Phase.ENDED)
                .filter(report -> !report.bound().isEmpty())
                .isPresent();
        return wantedUntil()
                .map(end -> holdsRoom && end.isAfter(podsDeadline) ? podsDeadline : end)
                .filter(input.now()::isBefore);
    }

    /** The warning for a copy that is deleted before its time. */
    public Optional<JobEvent> whyNotKept() {
        if (wantedUntil().isEmpty() || until().isPresent()) {
            return Optional.empty();
        }
        String text =
                "The finished copy on cluster %s is deleted with its logs, because its pods still run and hold room."
                        + " Have the job stop its pods when it ends.";
        return JobEvent.warning(
                input.source(),
                workload,
                new Problem("CopyNotKept", text.formatted(workload.worker().orElseThrow())));
    }

    private Optional<Instant> wantedUntil() {
        boolean mayExist = input.copy().in(Phase.ENDED).isPresent() || input.copy() instanceof CopyState.OutOfReach;
        return mayExist ? wantedUntil(input.source(), workload, input.catalog(), input.now()) : Optional.empty();
    }

    /** Until when the hub's objects ask for a finished Workload's copy to be kept. Empty if that time has passed. */
    static Optional<Instant> wantedUntil(
            WorkloadSource source, HubWorkload workload, QueueCatalog catalog, Instant now) {
        Admission admission = workload.admission();
        boolean workerStays = workload.worker()
                .map(catalog::worker)
                .filter(worker -> !worker.givenUp() && worker.drainDeadline().isEmpty())
                .isPresent();
        if (!(source instanceof WorkloadSource.LiveJob live)
                || admission == null
                || !workerStays
                || workload.meta().deleting()
                || !workload.hasFinalizer()) {
            return Optional.empty();
        }
        // A kept copy holds its Workload, so the default is cut to the time for which Workloads are retained.
        Duration time = AnnotationSetting.KEEP_FINISHED
                .of(live.job().meta().annotations(), catalog.annotationsOf(admission.clusterQueue()))
                .or(() ->
                        catalog.policy().retention().filter(kept -> kept.compareTo(AnnotationSetting.DEFAULT_KEEP) < 0))
                .orElse(AnnotationSetting.DEFAULT_KEEP);
        // Zero is tested apart, because the stored time may be ahead of this manager's clock.
        return Optional.of(workload.finishedAt().plus(time)).filter(end -> !time.isZero() && now.isBefore(end));
    }
}
