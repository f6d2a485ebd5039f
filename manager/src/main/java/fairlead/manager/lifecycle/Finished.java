package fairlead.manager.lifecycle;

import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.manager.lifecycle.input.CopyState;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.WorkloadSource;
import fairlead.manager.lifecycle.rules.CopyRetention;
import fairlead.manager.lifecycle.rules.CurrentAttempt;
import fairlead.manager.lifecycle.rules.PodFailures;
import fairlead.manager.lifecycle.rules.SlowStop;
import fairlead.manager.lifecycle.rules.WorkerCopy;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.lifecycle.step.WorkloadWrites;
import fairlead.manager.scheduler.quota.Destination;
import fairlead.manager.scheduler.workload.Claim;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/** The Workload is marked as finished. It keeps its finalizer until its copy and pods have gone, and may then expire. */
record Finished(ReconcileInput input, HubWorkload workload) implements WorkloadPhase {

    @Override
    public Step next() {
        if (!workload.hasFinalizer()) {
            // The garbage collector deletes a Workload with its job, unless the job was deleted with --cascade=orphan.
            boolean orphaned = input.source() instanceof WorkloadSource.DeletedJob
                    && !workload.meta().owned();
            return orphaned || expiry().filter(input::hasPassed).isPresent()
                    ? WorkloadWrites.deleteOrRelease(workload)
                    : Step.none();
        }
        if (workload.admission() == null || !workload.isOurs()) {
            return WorkloadWrites.release(workload);
        }
        CurrentAttempt attempt = new CurrentAttempt(input, workload, workload.admission());
        if (workload.destination() instanceof Destination.Worker worker) {
            WorkerCopy copy = new WorkerCopy(attempt, worker.name());
            return storePendingResult(copy)
                    .or(new PodFailures(input, workload)::afterTheEnd)
                    .orElseGet(() -> release(copy));
        }
        // Some kinds leave pods running after their end. On the hub there is no copy whose deletion would remove them.
        return input.hubPods().isEmpty() ? new SlowStop(attempt).release() : new SlowStop(attempt).awaitHubPods();
    }

    @Override
    public Claim claim() {
        return CurrentAttempt.of(input)
                .map(attempt -> input.hubPods().isEmpty() ? attempt.ended() : attempt.leaving())
                .orElse(new Claim.None());
    }

    @Override
    public Stream<Instant> alarms() {
        return new CopyRetention(input, workload).until().or(this::expiry).stream();
    }

    @Override
    public Optional<JobEvent> warning() {
        return new CopyRetention(input, workload).whyNotKept();
    }

    /** If the Workload was finished ahead of its job, the copy holds the only record of the result and must stay. */
    private Optional<Step> storePendingResult(WorkerCopy copy) {
        if (!workload.isResultPending() || workload.meta().deleting()) {
            return Optional.empty();
        }
        if (input.source() instanceof WorkloadSource.UnwatchedJob) {
            return Optional.of(Step.none());
        }
        return input.source()
                .liveJob()
                .flatMap(job -> job.outcome().isPresent()
                        ? Optional.of(copy.attempt().status().resultStored())
                        : copy.state().in(Phase.ENDED).map(result -> copy.storeResult(job, result)));
    }

    private Step release(WorkerCopy copy) {
        if (new CopyRetention(input, workload).until().isPresent()) {
            return new Step.Order(copy.cluster(), new Message.Release(workload.attempt()), Step.none());
        }
        // A job that has ended cannot run twice, so its Workload need not wait for a cluster that is not registered.
        boolean unregistered = copy.state() instanceof CopyState.OutOfReach away
                && away.cause() == CopyState.Cause.NOT_REGISTERED
                && copy.mayBeWrittenOff();
        return copy.isGone() || unregistered || copy.state() instanceof CopyState.Absent
                ? new SlowStop(copy.attempt()).release()
                : copy.remove(Optional.empty());
    }

    /** Only a Workload whose job shows its outcome expires. Any other job would be queued again without its Workload. */
    private Optional<Instant> expiry() {
        return input.source()
                .outcome()
                .flatMap(outcome -> input.catalog().policy().retention())
                .map(workload.finishedAt()::plus);
    }
}
