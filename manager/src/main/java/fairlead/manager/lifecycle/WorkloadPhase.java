package fairlead.manager.lifecycle;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kinds.JobKind;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Request;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.manager.lifecycle.faults.HubFault;
import fairlead.manager.lifecycle.faults.NodeRestart;
import fairlead.manager.lifecycle.model.Eviction;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.WorkloadSource;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.lifecycle.step.JobWrites;
import fairlead.manager.lifecycle.step.StatusPatch;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.lifecycle.step.WorkloadWrites;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.queues.Resolved;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.quota.Destination;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.Placement;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The state that a workload is in. docs/architecture.md has the diagram. The usual path is {@link NoWorkload},
 * {@link Pending}, {@link Assumed}, {@link RunningOnWorker}, {@link EndedOnWorker}, {@link Ended} and {@link Finished}.
 *
 * <p>The phase is never stored. It follows from what the hub stores and the worker reports, so a manager can die between
 * any two writes and its successor goes on. The short phases are defined here, and the others have a file each.
 */
public sealed interface WorkloadPhase
        permits WorkloadPhase.NoWorkload,
                Pending,
                WorkloadPhase.AwaitingReview,
                WorkloadPhase.Assumed,
                AwaitingChecks,
                Standalone,
                RunningOnHub,
                RunningOnWorker,
                WorkloadPhase.StoppingOnHub,
                WorkloadPhase.StoppingOnWorker,
                WorkloadPhase.EndedOnWorker,
                WorkloadPhase.Ended,
                Finished,
                WorkloadPhase.Discarded,
                WorkloadPhase.Unmanaged,
                WorkloadPhase.Unwatched {

    ReconcileInput input();

    Step next();

    /** What the workload asks of the scheduler, or holds. By default it asks for nothing, and its quota is about to come free. */
    default Claim claim() {
        return CurrentAttempt.claim(input(), CurrentAttempt::leaving);
    }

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
        if (input.answer().placement() instanceof Placement.AwaitReview review
                && review.assumed().isPresent()) {
            return new AwaitingReview(input, review.assumed().get());
        }
        if (workload.isFinished()) {
            return new Finished(input, workload);
        }
        if (source.outcome().isPresent()) {
            return new Ended(input, workload, source.outcome().get());
        }
        if (source instanceof WorkloadSource.NoJob alone) {
            return Standalone.phaseOf(input, workload, alone.claimant());
        }
        if (source instanceof WorkloadSource.Foreign || (!workload.isOurs() && workload.admission() != null)) {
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
            return wanted.isPresent()
                    ? new AwaitingChecks(input, attempt, new Eligibility(input, wanted.get(), workload))
                    : new Discarded(input, workload);
        }
        Optional<HubJob> running = wanted.filter(job -> workload.eviction().isEmpty());
        if (!(workload.destination() instanceof Destination.Worker worker)) {
            return running.isPresent()
                    ? new RunningOnHub(input, attempt, running.get())
                    : new StoppingOnHub(input, workload, attempt);
        }
        WorkerCopy copy = new WorkerCopy(input, attempt, worker.name());
        Optional<AttemptReport> result = input.copy().in(Phase.ENDED);
        if (result.isPresent()
                && source.visibleJob().isPresent()
                && input.nodeRestart().filter(NodeRestart::overridesResult).isEmpty()) {
            return new EndedOnWorker(input, copy, source.visibleJob().get(), result.get());
        }
        return running.isPresent()
                ? new RunningOnWorker(input, copy, running.get())
                : new StoppingOnWorker(input, workload, copy);
    }

    /**
     * Once nothing runs, the job is suspended, and its Workload is requeued or deleted. A job that outlives its Workload
     * gets a new Workload.
     */
    private static Step afterStop(ReconcileInput input, HubWorkload workload) {
        Optional<HubJob> job = input.source().liveJob();
        if (job.isPresent() && !job.get().isStopped()) {
            return JobWrites.suspend(job.get());
        }
        return job.isEmpty() || workload.meta().deleting()
                ? WorkloadWrites.deleteOrRelease(workload)
                : new PodFailures(input, workload).withNewFailure(StatusPatch::requeue);
    }

    /** The job has no Workload yet. None is created for a job that has ended, is being deleted, or names a prebuilt one. */
    record NoWorkload(ReconcileInput input) implements WorkloadPhase {
        @Override
        public Step next() {
            return Step.of(
                    input.source()
                            .liveJob()
                            .filter(job -> job.outcome().isEmpty()
                                    && awaitingPrebuilt().isEmpty())
                            .map(job -> WorkloadWrites.create(
                                    input.key(), job, input.catalog(), !job.wasRestoredInactive(input.hub()))),
                    awaitingPrebuilt().filter(job -> !job.isStopped()).map(JobWrites::suspendUnadmitted));
        }

        @Override
        public Stream<Instant> alarms() {
            return awaitingPrebuilt().map(NoWorkload::overdueAt).stream();
        }

        @Override
        public Optional<JobEvent> warning() {
            String text =
                    "The job waits for its prebuilt Workload %s, which does not exist, has finished, belongs to another object, or holds quota that the job may not use. Create it anew, or create the job again without %s.";
            return awaitingPrebuilt()
                    .filter(job -> input.hasPassed(overdueAt(job)))
                    .map(job -> JobEvent.warning(
                            job,
                            new Problem(
                                    "PrebuiltWorkloadMissing",
                                    text.formatted(
                                            job.prebuiltWorkload().orElseThrow().name(), Names.PREBUILT_WORKLOAD))));
        }

        /** A job that may have run under a Workload which is lost gets one of its own, since only a Workload can adopt the copy. */
        private Optional<HubJob> awaitingPrebuilt() {
            return input.source()
                    .liveJob()
                    .filter(job ->
                            job.outcome().isEmpty() && job.prebuiltWorkload().isPresent())
                    .filter(job -> !job.hasStartedBefore(input.hub())
                            && input.earlier().copies().isEmpty());
        }

        private static Instant overdueAt(HubJob job) {
            return job.meta().created().plus(Timeouts.PREBUILT_WORKLOAD);
        }
    }

    /** The scheduler has found the workload a cluster, and keeps its quota and room while that cluster reviews its pods. */
    record AwaitingReview(ReconcileInput input, Claim.Reserved claim) implements WorkloadPhase {
        @Override
        public Step next() {
            return Step.none();
        }
    }

    /** The scheduler has admitted the workload and counts its quota, but the hub has not stored the admission yet. */
    record Assumed(ReconcileInput input, HubWorkload workload, Placement.Dispatch dispatch) implements WorkloadPhase {
        private static final Problem MADE_WAY = new Problem("MadeWay", "Other jobs were evicted for this attempt");

        @Override
        public Step next() {
            Admission admission = claim().admission();
            StatusPatch status = input.statusPatch(workload);
            Resolved<ClusterQueueInfo> queue = input.catalog().clusterQueue(admission.clusterQueue());
            if (queue.found().isPresent()) {
                if (!dispatch.hasEvicted()) {
                    return status.admit(admission, queue.found().get());
                }
                Problem preempted = new Problem("PreemptedWorkload", MADE_WAY.message() + ".");
                return status.condition(HubWorkload.PREEMPTED_OTHERS, true, MADE_WAY)
                        .admit(admission, queue.found().get())
                        .withEvent(JobEvent.of(input.source(), workload, JobEvent.Kind.NORMAL, preempted));
            }
            // The queue has stopped, and the admission got no answer. Another write to the same version rules it out.
            Problem why = Eviction.Reason.RESERVATION_CANCELLED.because(
                    queue.fault().orElseThrow().message());
            return workload.admission() == null ? status.waiting(why) : status.evict(why);
        }

        @Override
        public Claim.Reserved claim() {
            return new StandaloneEligibility(input, workload).reservation(dispatch.reservation());
        }

        /** Stops sending the admission, so that a later read can prove that none of the tries was applied. */
        @Override
        public Step afterLastingFailure(Step planned, Problem failure) {
            return input.answer().inDoubt()
                    ? Step.Write.of(Request.get(HubTypes.WORKLOAD, input.key())).after(Timeouts.UNCLEAR_WRITE_SETTLES)
                    : planned;
        }
    }

    /** A job that runs on the hub was evicted or deleted. It is suspended, and keeps its quota until its pods have gone. */
    record StoppingOnHub(ReconcileInput input, HubWorkload workload, CurrentAttempt attempt) implements WorkloadPhase {
        @Override
        public Step next() {
            // More ranks may fail of a lost pod until the suspension takes effect.
            return stop().startingWith(input.hubFault()
                    .filter(any -> NodeRestart.isUnderWay(workload))
                    .flatMap(HubFault::refund));
        }

        private Step stop() {
            Optional<HubJob> job = input.source().liveJob();
            if (job.isPresent() && !job.get().isStopped()) {
                return JobWrites.suspend(job.get());
            }
            if (!input.hubPods().isEmpty()) {
                return new SlowStop(input, workload, attempt).awaitHubPods();
            }
            Step last = afterStop(input, workload);
            return last instanceof Step.Write write ? write.after(Timeouts.SUSPENSION_SETTLES) : last;
        }
    }

    /** A dispatched job was evicted or deleted. It keeps its cluster and quota until the worker confirms that the copy has gone. */
    record StoppingOnWorker(ReconcileInput input, HubWorkload workload, WorkerCopy copy) implements WorkloadPhase {
        @Override
        public Step next() {
            return copy.isGone() ? afterStop(input, workload) : copy.remove(input.job());
        }
    }

    /** The copy has ended, and its result must be stored on the hub job. The result wins over any stop under way, unless
     * it is a failure that a node has caused. */
    record EndedOnWorker(ReconcileInput input, WorkerCopy copy, HubJob job, AttemptReport result)
            implements WorkloadPhase {
        @Override
        public Step next() {
            return copy.storeResult(job, result);
        }

        /** Finishes the Workload ahead of its job, which returns the quota. The copy keeps the result meanwhile. */
        @Override
        public Step afterLastingFailure(Step planned, Problem failure) {
            StatusPatch status = copy.attempt().status().condition(HubWorkload.RESULT_PENDING, true, failure);
            return planned.and(job.kind()
                    .outcome(Json.object().set("status", result.status()))
                    .map(outcome -> status.finish(outcome).about(Step.Topic.QUOTA_RELEASE)));
        }
    }

    /** The hub job shows its outcome, and the Workload must be marked as finished. */
    record Ended(ReconcileInput input, HubWorkload workload, JobKind.Outcome outcome) implements WorkloadPhase {
        @Override
        public Step next() {
            return new PodFailures(input, workload).finish(outcome);
        }
    }

    /** The job or the Workload is being deleted, and nothing was started for it. */
    record Discarded(ReconcileInput input, HubWorkload workload) implements WorkloadPhase {
        @Override
        public Step next() {
            return afterStop(input, workload);
        }
    }

    /** Kueue has left the Workload behind. Fairlead counts the quota that it holds, and says why it does no more. */
    record Unmanaged(ReconcileInput input, HubWorkload workload) implements WorkloadPhase {
        private static final Problem NO_JOB = new Problem(
                "Misconfigured",
                "This Workload belongs to a job that Fairlead does not queue under it. Delete it, and give the job a queue label.");
        private static final Problem ELSEWHERE = new Problem(
                "AdmittedElsewhere",
                "Another controller admitted this Workload, so Fairlead counts its quota and leaves it alone."
                        + " Once its pods are gone, delete it to queue the job again.");

        @Override
        public Step next() {
            if (workload.meta().deleting()) {
                return WorkloadWrites.deleteOrRelease(workload);
            }
            if (workload.admission() == null) {
                return Step.of(Pending.explain(input, workload, NO_JOB));
            }
            StatusPatch status = input.statusPatch(workload).condition(HubWorkload.WAITING_FOR_WORKER, true, ELSEWHERE);
            return workload.holdUp().isPresent() ? Step.none() : status.write();
        }

        @Override
        public Claim claim() {
            return CurrentAttempt.claim(input, CurrentAttempt::beyondReach);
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
            return Step.of(CurrentAttempt.of(input)
                    .map(attempt -> attempt.reportHoldUp(Optional.of(why)))
                    .orElseGet(() -> Pending.explain(input, workload, why)
                            .map(write -> write.after(Timeouts.HOLD_UP_DEBOUNCE))));
        }

        @Override
        public Claim claim() {
            return CurrentAttempt.claim(input, CurrentAttempt::beyondReach);
        }
    }
}
