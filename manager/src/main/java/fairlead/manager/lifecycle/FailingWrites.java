package fairlead.manager.lifecycle;

import fairlead.api.Backoff;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.Request;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.rules.CurrentAttempt;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.Placement;
import java.time.Duration;
import java.util.Optional;

/**
 * What becomes of a workload when one of its writes keeps failing. It holds quota only for pods that run or may yet
 * start. No attempt is cut short here: the next one still waits until the end of the last one is stored.
 */
public final class FailingWrites {
    public static final String REASON = "WriteFailing";

    /** On a finished Workload: its job does not show the result yet, so the copy that has it must stay. */
    public static final String RESULT_PENDING = "ResultPending";

    private static final Backoff REQUEUE = new Backoff(Duration.ofMinutes(1), Duration.ofMinutes(10));

    /** After this a write that got no clear answer has landed, or never will. */
    private static final Duration LANDING = Duration.ofSeconds(15);

    private FailingWrites() {}

    /** The step to take in place of the planned one. {@code inDoubt} says that an admission got no clear answer. */
    public static Step next(ReconcileInput situation, Step planned, Problem failure, boolean inDoubt) {
        if (situation.placement() instanceof Placement.Dispatch) {
            // No more is sent, so a later read can prove that none of the writes has landed.
            return inDoubt
                    ? Step.Write.of(Request.get(HubTypes.WORKLOAD, situation.key()))
                            .after(LANDING)
                    : planned;
        }
        return wayOut(situation, failure)
                .map(write -> Step.both(planned, write))
                .orElse(planned);
    }

    /** A write to the Workload that gives its quota back, to be tried in turn with the write that fails. */
    private static Optional<Step.Write> wayOut(ReconcileInput situation, Problem failure) {
        HubJob job = situation.job();
        HubWorkload workload = situation.workload();
        if (job == null
                || workload == null
                || workload.admission() == null
                || workload.isFinished()
                || !workload.isOurs()) {
            return Optional.empty();
        }
        CurrentAttempt admitted = new CurrentAttempt(situation, workload, workload.admission());
        if (workload.isOnWorker()) {
            return situation
                    .copy()
                    .in(Phase.ENDED)
                    .filter(report -> job.outcome().isEmpty())
                    .flatMap(report -> job.kind().outcome(Json.object().set("status", report.status())))
                    .map(outcome -> admitted.status()
                            .resultPending(failure)
                            .finish(outcome)
                            .about(RESULT_PENDING));
        }
        return job.hasStarted(workload.attempt()) || workload.eviction().isPresent()
                ? Optional.empty()
                : Optional.of(admitted.status().timeOut(failure, REQUEUE).about(HubWorkload.EVICTED));
    }

    /** The claim of an attempt that has stopped for good, although the hub has not stored that. */
    public static Optional<Claim> claimOnceStopped(ReconcileInput situation) {
        HubWorkload workload = situation.workload();
        return workload != null && workload.admission() != null && workload.isOurs() && hasStopped(situation, workload)
                ? Optional.of(new CurrentAttempt(situation, workload, workload.admission()).afterItsEnd())
                : Optional.empty();
    }

    /** Only what nothing can undo counts, since the attempt must never start on quota that it has given back. */
    private static boolean hasStopped(ReconcileInput situation, HubWorkload workload) {
        HubJob job = situation.job();
        boolean withdrawn = workload.eviction().isPresent() || workload.meta().deleting();
        boolean over = job == null
                ? situation.kindIsWatched()
                : job.meta().deleting() || job.outcome().isPresent();
        if (!workload.isOnWorker()) {
            return situation.hubPods().isEmpty() && (over || (withdrawn && job != null && job.isAtRest()));
        }
        return situation.copy().in(Phase.ENDED).isPresent()
                || (situation.copy().in(Phase.GONE).isPresent()
                        && (withdrawn || over || (job != null && job.hasStarted(workload.attempt()))));
    }
}
