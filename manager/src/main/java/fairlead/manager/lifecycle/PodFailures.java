package fairlead.manager.lifecycle;

import fairlead.api.Problem;
import fairlead.api.kinds.JobKind;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.PodFailure;
import fairlead.manager.lifecycle.faults.NodeRestart;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.lifecycle.step.StatusPatch;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.limits.Timeouts;
import java.util.Optional;
import java.util.function.Function;

/**
 * Stores why an attempt's pods fail, so that the cause outlives the copy. Where possible the cause is added to a write
 * that is made anyway, so a job that replaces a failed pod and succeeds costs no extra write.
 */
record PodFailures(ReconcileInput input, HubWorkload workload) {

    Step finish(JobKind.Outcome outcome) {
        Function<StatusPatch, Step.Write> finish = status -> status.finish(outcome);
        return outcome.succeeded()
                ? finish.apply(recovered())
                : with(input.nodeRestart().flatMap(NodeRestart::fatal).or(this::newFailure), finish);
    }

    /** A pod that cannot start or keeps crashing may never end the job, so its failure gets a write of its own. */
    Optional<Step.Write> whileRunning(CurrentAttempt attempt, HubJob job) {
        if (!input.copy().is(Phase.RUNNING)) {
            return Optional.empty();
        }
        Optional<Step.Write> write = reported().isEmpty() && isStored()
                ? Optional.of(recovered().write())
                : reported()
                        .filter(failure ->
                                newFailure().isPresent() && (isStored() || holdsJobUp(failure, attempt, job)))
                        .map(failure -> withNewFailure(StatusPatch::write));
        return write.map(wanted -> wanted.about(Step.Topic.POD_FAILURE).after(Timeouts.HOLD_UP_DEBOUNCE));
    }

    /** The report of a pod's failure can arrive after that of its job. */
    Optional<Step.Write> afterTheEnd() {
        return newFailure()
                .filter(any -> workload.hasFailed() && !isStored())
                .map(any -> withNewFailure(StatusPatch::write))
                .filter(input::mayTakeEffect);
    }

    private static boolean holdsJobUp(PodFailure failure, CurrentAttempt attempt, HubJob job) {
        return switch (failure.stage()) {
            case WAITING -> true;
            case RESTARTED -> attempt.live(job).filter(job.kind()::isReady).isEmpty();
            case ENDED -> false;
        };
    }

    /** The write, with the reported failure and an event about it if that is not stored yet. */
    Step.Write withNewFailure(Function<StatusPatch, Step.Write> write) {
        return with(newFailure(), write);
    }

    private Step.Write with(Optional<Problem> failure, Function<StatusPatch, Step.Write> write) {
        StatusPatch status = input.statusPatch(workload);
        Problem why = failure.orElse(null);
        if (why == null) {
            return write.apply(status);
        }
        Problem event = new Problem(PodFailure.CONDITION, why.message());
        return write.apply(status.condition(PodFailure.CONDITION, true, why))
                .withEvent(input.job().map(job -> JobEvent.warning(job, event)));
    }

    /** The reported failure, unless it is stored already. In a restart for a node fault, no pod is to blame. */
    private Optional<Problem> newFailure() {
        String text = "In attempt %d on cluster %s, %s";
        int attempt = workload.attempt().number();
        return reported()
                .filter(any -> !NodeRestart.isUnderWay(workload))
                .map(failure -> new Problem(
                        failure.reason(),
                        text.formatted(attempt, workload.worker().orElseThrow(), failure.describe())))
                .filter(why -> !isStored() || !why.equals(workload.conditions().why(PodFailure.CONDITION)));
    }

    private Optional<PodFailure> reported() {
        return input.copy().latestReport().map(AttemptReport::failure);
    }

    private boolean isStored() {
        return workload.conditions().isTrue(PodFailure.CONDITION);
    }

    /** A patch that turns a stored failure off. */
    private StatusPatch recovered() {
        String past = HubWorkload.PREVIOUSLY + workload.conditions().message(PodFailure.CONDITION);
        StatusPatch status = input.statusPatch(workload);
        return isStored() ? status.condition(PodFailure.CONDITION, false, new Problem("Recovered", past)) : status;
    }
}
