package fairlead.manager.lifecycle;

import fairlead.api.Problem;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.worker.KeepFinished;
import fairlead.manager.queues.WorkerProfile;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Whether a finished job's copy stays on its worker for now. The order to remove it is simply held back. Its Workload
 * keeps the finalizer, so the copy stays accounted for, and any manager can work the time out again.
 */
record Keeping(Situation situation, HubWorkload workload) {
    /** The agent stops the pods that outlast their job. If that has not freed their room by now, the copy goes. */
    private static final Duration LAST_PODS = Duration.ofMinutes(1);

    /** When to look again, if the copy is to stay until then. */
    Optional<Instant> until() {
        return wished().map(end -> holdsRoom() && end.isAfter(lastPodsEnd()) ? lastPodsEnd() : end)
                .filter(situation.now()::isBefore);
    }

    Optional<Notice> whyNot() {
        HubJob job = situation.job();
        if (job == null || wished().isEmpty() || until().isPresent()) {
            return Optional.empty();
        }
        String text =
                "The finished copy on cluster %s is deleted with its logs, because its pods still run and hold room."
                        + " Have the job stop its pods when it ends.";
        return Optional.of(new Notice(job, true, new Problem("CopyNotKept", text.formatted(workload.cluster()))));
    }

    private Optional<Instant> wished() {
        HubJob job = situation.job();
        boolean mayBeThere =
                situation.sighting().in(Phase.ENDED).isPresent() || situation.sighting() instanceof Sighting.OutOfReach;
        if (!mayBeThere
                || job == null
                || job.meta().deleting()
                || workload.meta().deleting()
                || workload.admission() == null
                || !workload.isFinished()
                || !workload.hasFinalizer()) {
            return Optional.empty();
        }
        WorkerProfile worker = situation.catalog().worker(workload.cluster());
        if (worker.givenUp() || worker.drainDeadline().isPresent()) {
            return Optional.empty();
        }
        Duration time = KeepFinished.of(
                        job.meta().annotations(),
                        situation.catalog().annotationsOf(workload.admission().clusterQueue()))
                .orElseGet(this::defaultTime);
        // The stored time may be ahead of this manager's clock.
        return Optional.of(finishedAt().plus(time))
                .filter(end -> !time.isZero() && situation.now().isBefore(end));
    }

    /** A kept copy holds its Workload, which an administrator may have asked to be rid of sooner. */
    private Duration defaultTime() {
        return situation
                .catalog()
                .policy()
                .retention()
                .filter(retention -> retention.compareTo(KeepFinished.DEFAULT) < 0)
                .orElse(KeepFinished.DEFAULT);
    }

    private boolean holdsRoom() {
        return situation
                .sighting()
                .in(Phase.ENDED)
                .filter(report -> !report.bound().isEmpty())
                .isPresent();
    }

    private Instant lastPodsEnd() {
        return finishedAt().plus(LAST_PODS);
    }

    private Instant finishedAt() {
        return workload.conditions().since(HubWorkload.FINISHED);
    }
}
