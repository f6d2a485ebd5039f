package fairlead.manager.lifecycle.rules;

import fairlead.api.Problem;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.worker.KeepFinished;
import fairlead.manager.lifecycle.input.CopyState;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.WorkerProfile;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Whether a finished job's copy stays on its worker for now. The order to remove it is simply held back. Its Workload
 * keeps the finalizer, so the copy stays accounted for, and any manager can work the time out again.
 */
public record CopyRetention(ReconcileInput situation, HubWorkload workload) {
    /** The agent stops the pods that outlast their job. If that has not freed their room by now, the copy goes. */
    private static final Duration LAST_PODS = Duration.ofMinutes(1);

    /** When to look again, if the copy is to stay until then. */
    public Optional<Instant> until() {
        return wished().map(end -> holdsRoom() && end.isAfter(lastPodsEnd()) ? lastPodsEnd() : end)
                .filter(situation.now()::isBefore);
    }

    public Optional<JobEvent> whyNot() {
        HubJob job = situation.job();
        if (job == null || wished().isEmpty() || until().isPresent()) {
            return Optional.empty();
        }
        String text =
                "The finished copy on cluster %s is deleted with its logs, because its pods still run and hold room."
                        + " Have the job stop its pods when it ends.";
        return Optional.of(new JobEvent(job, true, new Problem("CopyNotKept", text.formatted(workload.cluster()))));
    }

    private Optional<Instant> wished() {
        boolean mayBeThere =
                situation.copy().in(Phase.ENDED).isPresent() || situation.copy() instanceof CopyState.OutOfReach;
        return mayBeThere ? end(situation.job(), workload, situation.catalog(), situation.now()) : Optional.empty();
    }

    /** Until when the hub's objects ask for the copy to be kept, if that is still to come. */
    public static Optional<Instant> end(@Nullable HubJob job, HubWorkload workload, QueueCatalog catalog, Instant now) {
        if (job == null
                || job.meta().deleting()
                || workload.meta().deleting()
                || workload.admission() == null
                || !workload.isFinished()
                || !workload.hasFinalizer()) {
            return Optional.empty();
        }
        WorkerProfile worker = catalog.worker(workload.cluster());
        if (worker.givenUp() || worker.drainDeadline().isPresent()) {
            return Optional.empty();
        }
        Duration time = KeepFinished.of(
                        job.meta().annotations(),
                        catalog.annotationsOf(workload.admission().clusterQueue()))
                .orElseGet(() -> defaultTime(catalog));
        // The stored time may be ahead of this manager's clock.
        return Optional.of(finishedAt(workload).plus(time)).filter(end -> !time.isZero() && now.isBefore(end));
    }

    /** A kept copy holds its Workload, which an administrator may have asked to be rid of sooner. */
    private static Duration defaultTime(QueueCatalog catalog) {
        return catalog.policy()
                .retention()
                .filter(retention -> retention.compareTo(KeepFinished.DEFAULT) < 0)
                .orElse(KeepFinished.DEFAULT);
    }

    private boolean holdsRoom() {
        return situation
                .copy()
                .in(Phase.ENDED)
                .filter(report -> !report.bound().isEmpty())
                .isPresent();
    }

    private Instant lastPodsEnd() {
        return finishedAt(workload).plus(LAST_PODS);
    }

    private static Instant finishedAt(HubWorkload workload) {
        return workload.conditions().since(HubWorkload.FINISHED);
    }
}
