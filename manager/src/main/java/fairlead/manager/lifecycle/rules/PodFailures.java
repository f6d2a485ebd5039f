package fairlead.manager.lifecycle.rules;

import fairlead.api.Problem;
import fairlead.api.kinds.JobKind;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.PodFailure;
import fairlead.manager.lifecycle.input.CopyState;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.lifecycle.step.StatusPatch;
import fairlead.manager.lifecycle.step.Step;
import java.util.Optional;

/**
 * Stores why an attempt's pods fail, so that the cause outlives the copy. Where it can, it rides on a write that is
 * made anyway: a job that replaces a failed pod and succeeds costs nothing more.
 */
public record PodFailures(ReconcileInput situation, HubWorkload workload) {
    public Step.Write finish(JobKind.Outcome outcome) {
        return outcome.succeeded()
                ? status().podsRecovered().finish(outcome)
                : told(withNews().finish(outcome));
    }

    public Step.Write requeue(Problem why) {
        return told(withNews().requeue(why));
    }

    /** A pod that cannot start, or keeps crashing, may never bring the job to an end. */
    public Optional<Step.Write> whileRunning() {
        if (situation.copy().in(Phase.RUNNING).isEmpty()) {
            return Optional.empty();
        }
        Optional<PodFailure> failure = reported();
        Optional<Step.Write> write = failure.isEmpty()
                ? Optional.of(status())
                        .filter(any -> isStored())
                        .map(status -> status.podsRecovered().write())
                : news().filter(any -> isStored() || holdsJobUp(failure.get()))
                        .map(any -> told(withNews().write()));
        return write.map(wanted -> wanted.about(PodFailure.CONDITION).after(CurrentAttempt.PATIENCE));
    }

    /** The news of a pod can come after that of its job. */
    public Optional<Step.Write> afterTheEnd() {
        boolean failed = workload.conditions().reason(HubWorkload.FINISHED).equals(StatusPatch.FAILED);
        return news().filter(any -> failed && !isStored())
                .map(any -> told(withNews().write()))
                .filter(situation::isWorthwhile);
    }

    private boolean holdsJobUp(PodFailure failure) {
        HubJob job = situation.job();
        return switch (failure.stage()) {
            case WAITING -> true;
            case RESTARTED ->
                job != null
                        && workload.admission() != null
                        && new CurrentAttempt(situation, workload, workload.admission())
                                .live(job)
                                .filter(job.kind()::isReady)
                                .isEmpty();
            case ENDED -> false;
        };
    }

    private StatusPatch withNews() {
        return news().map(status()::podFailed).orElseGet(this::status);
    }

    private Step.Write told(Step.Write write) {
        HubJob job = situation.job();
        return job == null
                ? write
                : news().map(why -> new JobEvent(job, true, new Problem(PodFailure.CONDITION, why.message())))
                        .map(write::telling)
                        .orElse(write);
    }

    /** The reported cause, unless it is the stored one. */
    private Optional<Problem> news() {
        return reported()
                .map(failure -> new Problem(
                        failure.reason(),
                        "In attempt %d on cluster %s, %s"
                                .formatted(workload.attempt().number(), workload.cluster(), failure.describe())))
                .filter(why -> !isStored() || !why.equals(workload.conditions().why(PodFailure.CONDITION)));
    }

    private Optional<PodFailure> reported() {
        return situation.copy() instanceof CopyState.Reported reported
                ? Optional.ofNullable(reported.report().failure())
                : Optional.empty();
    }

    private boolean isStored() {
        return workload.conditions().isTrue(PodFailure.CONDITION);
    }

    private StatusPatch status() {
        return new StatusPatch(workload, situation.now());
    }
}
