package fairlead.manager.lifecycle;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kinds.JobKind;
import fairlead.api.kube.Request;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.Eviction;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.WorkloadSource;
import fairlead.manager.lifecycle.rules.CurrentAttempt;
import fairlead.manager.lifecycle.rules.PodFailures;
import fairlead.manager.lifecycle.rules.WorkerCopy;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.lifecycle.step.StatusPatch;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.lifecycle.step.WorkloadWrites;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.Resolved;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.quota.Destination;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.Placement;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The state that a workload is in. docs/architecture.md has the diagram. The usual path is {@link NoWorkload},
 * {@link Pending}, {@link Assumed}, {@link RunningOnWorker}, {@link EndedOnWorker}, {@link Ended} and {@link Finished}.
 *
 * <p>The phase is never stored. It follows from what the hub stores and the worker reports, so a manager can die between
 * any two writes and its successor goes on. Phases with a single step are defined here, and the others have a file each.
 */
public sealed interface WorkloadPhase
        permits WorkloadPhase.NoWorkload,
                Pending,
                WorkloadPhase.Assumed,
                AwaitingChecks,
                RunningOnHub,
                RunningOnWorker,
                StoppingOnHub,
                StoppingOnWorker,
                WorkloadPhase.EndedOnWorker,
                WorkloadPhase.Ended,
                Finished,
                WorkloadPhase.Discarded,
                WorkloadPhase.Unmanaged,
                WorkloadPhase.Unwatched {

    Step next();

    /** What the workload asks of the scheduler, or holds. */
    Claim claim();

    /** The times at which the step or the claim may change although nothing else has. Past times are ignored. */
    default Stream<Instant> alarms() {
        return Stream.empty();
    }

    /** Something that the job's owner should know, although it stops nothing. */
    default Optional<JobEvent> warning() {
        return Optional.empty();
    }

    /** The step to take when a write of {@code planned} keeps failing, so that no quota is held for nothing. */
    default Step afterLastingFailure(Step planned, Problem failure) {
        return planned;
    }

    /** The first rule that matches decides. */
    static WorkloadPhase of(ReconcileInput input) {
        HubWorkload workload = input.workload();
        WorkloadSource source = input.source();
        if (workload == null) {
            return new NoWorkload(input);
        }
        if (input.answer().placement() instanceof Placement.Dispatch dispatch) {
            return new Assumed(input, workload, dispatch);
        }
        if (workload.isFinished()) {
            return new Finished(input, workload);
        }
        if (source.outcome().isPresent()) {
            return new Ended(input, workload, source.outcome().get());
        }
        if (source instanceof WorkloadSource.NoJob || (!workload.isOurs() && workload.admission() != null)) {
            return new Unmanaged(input, workload);
        }
        if (source instanceof WorkloadSource.UnwatchedJob && !workload.meta().deleting()) {
            return new Unwatched(input, workload);
        }
        Optional<HubJob> wanted =
                source.liveJob().filter(job -> !workload.meta().deleting());
        if (workload.admission() == null) {
            return wanted.isPresent() ? new Pending(input, wanted.get(), workload) : new Discarded(input, workload);
        }
        CurrentAttempt attempt = new CurrentAttempt(input, workload, workload.admission());
        if (workload.destination() instanceof Destination.Undecided) {
            return wanted.isPresent() ? new AwaitingChecks(attempt, wanted.get()) : new Discarded(input, workload);
        }
        Optional<HubJob> running = wanted.filter(job -> workload.eviction().isEmpty());
        if (!(workload.destination() instanceof Destination.Worker worker)) {
            return running.isPresent() ? new RunningOnHub(attempt, running.get()) : new StoppingOnHub(attempt);
        }
        WorkerCopy copy = new WorkerCopy(attempt, worker.name());
        Optional<AttemptReport> result = input.copy().in(Phase.ENDED);
        if (result.isPresent() && source.visibleJob().isPresent()) {
            return new EndedOnWorker(copy, source.visibleJob().get(), result.get());
        }
        return running.isPresent() ? new RunningOnWorker(copy, running.get()) : new StoppingOnWorker(copy);
    }

    private static Claim claimIfAdmitted(ReconcileInput input, Function<CurrentAttempt, Claim> claim) {
        return CurrentAttempt.of(input).map(claim).orElse(new Claim.None());
    }

    /** The job has no Workload. It gets one unless it has ended or is being deleted. */
    record NoWorkload(ReconcileInput input) implements WorkloadPhase {
        @Override
        public Step next() {
            return Step.orRest(input.source()
                    .liveJob()
                    .filter(job -> job.outcome().isEmpty())
                    .map(job -> WorkloadWrites.create(
                            input.key(), job, input.catalog(), !job.wasRestoredInactive(input.hub()))));
        }

        @Override
        public Claim claim() {
            return new Claim.None();
        }
    }

    /** The scheduler has admitted the workload and counts its quota, but the hub has not stored the admission yet. */
    record Assumed(ReconcileInput input, HubWorkload workload, Placement.Dispatch dispatch) implements WorkloadPhase {
        /** By this time, a write that got no clear answer has been applied or never will be. */
        private static final Duration WRITE_SETTLE_TIME = Duration.ofSeconds(15);

        @Override
        public Step next() {
            Admission admission = dispatch.reservation().admission();
            StatusPatch status = input.statusPatch(workload);
            Resolved<ClusterQueueInfo> queue = input.catalog().clusterQueue(admission.clusterQueue());
            if (queue.found().isPresent()) {
                return (dispatch.hasEvicted() ? status.preemptedOthers() : status)
                        .admit(admission, queue.found().get());
            }
            // The queue has stopped, and the admission got no answer. Another write to the same version rules it out.
            Problem why = Eviction.Reason.RESERVATION_CANCELLED.because(
                    queue.fault().orElseThrow().message());
            return workload.admission() == null ? status.waiting(why) : status.evict(why);
        }

        @Override
        public Claim claim() {
            return dispatch.reservation();
        }

        /** Stops sending the admission, so that a later read can prove that none of the tries was applied. */
        @Override
        public Step afterLastingFailure(Step planned, Problem failure) {
            return input.answer().inDoubt()
                    ? Step.Write.of(Request.get(HubTypes.WORKLOAD, input.key())).after(WRITE_SETTLE_TIME)
                    : planned;
        }
    }

    /** The copy has ended, and its result must be stored on the hub job. The result wins over any stop under way. */
    record EndedOnWorker(WorkerCopy copy, HubJob job, AttemptReport result) implements WorkloadPhase {
        @Override
        public Step next() {
            return copy.storeResult(job, result);
        }

        @Override
        public Claim claim() {
            return copy.attempt().leaving();
        }

        /** Finishes the Workload ahead of its job, which returns the quota. The copy keeps the result meanwhile. */
        @Override
        public Step afterLastingFailure(Step planned, Problem failure) {
            return planned.and(job.kind()
                    .outcome(Json.object().set("status", result.status()))
                    .map(outcome -> copy.attempt()
                            .status()
                            .resultPending(failure)
                            .finish(outcome)
                            .about(Step.Topic.QUOTA_RELEASE)));
        }
    }

    /** The hub job shows its outcome, and the Workload must be marked as finished. */
    record Ended(ReconcileInput input, HubWorkload workload, JobKind.Outcome outcome) implements WorkloadPhase {
        @Override
        public Step next() {
            return new PodFailures(input, workload).finish(outcome);
        }

        @Override
        public Claim claim() {
            return claimIfAdmitted(input, CurrentAttempt::leaving);
        }
    }

    /** The job or the Workload is being deleted, and nothing was started for it. */
    record Discarded(ReconcileInput input, HubWorkload workload) implements WorkloadPhase {
        @Override
        public Step next() {
            return WorkloadWrites.discard(input.source(), workload);
        }

        @Override
        public Claim claim() {
            return claimIfAdmitted(input, CurrentAttempt::leaving);
        }
    }

    /** Another controller created the Workload. Fairlead counts the quota that it holds, and says why it does no more. */
    record Unmanaged(ReconcileInput input, HubWorkload workload) implements WorkloadPhase {
        private static final Problem NO_JOB = new Problem(
                "Misconfigured",
                "This Workload belongs to no job of a kind that Fairlead serves. Delete it, and submit a job with a queue label.");
        private static final Problem ADMITTED_ELSEWHERE = new Problem(
                "AdmittedElsewhere",
                "Another controller admitted this Workload, so Fairlead counts its quota and leaves it alone."
                        + " Once its pods are gone, delete it to queue the job again.");

        @Override
        public Step next() {
            if (workload.meta().deleting()) {
                return WorkloadWrites.letGo(workload);
            }
            if (workload.admission() == null) {
                return Step.orRest(Pending.explain(input, workload, NO_JOB));
            }
            return workload.conditions().has(HubWorkload.WAITING_FOR_WORKER)
                    ? Step.REST
                    : input.statusPatch(workload).waitingForWorker(Optional.of(ADMITTED_ELSEWHERE));
        }

        @Override
        public Claim claim() {
            return claimIfAdmitted(input, CurrentAttempt::beyondReach);
        }
    }

    /** The job's kind cannot be watched. The job may well exist, so nothing is stopped or deleted. */
    record Unwatched(ReconcileInput input, HubWorkload workload) implements WorkloadPhase {
        @Override
        public Step next() {
            Problem why = new Problem(
                    "KindUnavailable",
                    ("Jobs of kind %s cannot be watched on the hub, so this one is left as it is."
                                    + " Restore the kind's CRD, description or role.")
                            .formatted(workload.kind()));
            return Step.orRest(CurrentAttempt.of(input)
                    .map(attempt -> attempt.reportHoldUp(Optional.of(why)))
                    .orElseGet(() -> Pending.explain(input, workload, why)
                            .map(write -> write.after(CurrentAttempt.HOLD_UP_DEBOUNCE))));
        }

        @Override
        public Claim claim() {
            return claimIfAdmitted(input, CurrentAttempt::beyondReach);
        }
    }
}
