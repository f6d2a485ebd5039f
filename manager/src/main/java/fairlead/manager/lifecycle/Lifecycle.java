package fairlead.manager.lifecycle;

import fairlead.api.Problem;
import fairlead.api.nodes.PodSetTopologyRequest;
import fairlead.api.worker.OnWorkerLost;
import fairlead.api.worker.PlacementRules;
import fairlead.manager.lifecycle.input.CopyState;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.rules.Adoption;
import fairlead.manager.lifecycle.rules.CopyRetention;
import fairlead.manager.lifecycle.rules.CurrentAttempt;
import fairlead.manager.lifecycle.rules.Deadlines;
import fairlead.manager.lifecycle.rules.Evictions;
import fairlead.manager.lifecycle.rules.PodFailures;
import fairlead.manager.lifecycle.rules.PreemptionBackoff;
import fairlead.manager.lifecycle.rules.Undercharge;
import fairlead.manager.lifecycle.step.ClassPriority;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.lifecycle.step.JobWrites;
import fairlead.manager.lifecycle.step.StatusPatch;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.lifecycle.step.WorkloadWrites;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.Resolved;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.Placement;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The life of a job, one step at a time. Every step follows from what is stored on the hub and reported by the
 * worker, never from what was done before, so a manager can die between any two and its successor goes on.
 */
public final class Lifecycle {
    private static final Problem NO_JOB = new Problem(
            "Misconfigured",
            "This Workload belongs to no job of a kind that Fairlead serves. Delete it, and submit a job with a queue label.");
    private static final Problem NOT_OURS = new Problem(
            "AdmittedElsewhere",
            "Another controller admitted this Workload, so Fairlead counts its quota and leaves it alone."
                    + " Once its pods are gone, delete it to queue the job again.");

    public record Ending(boolean succeeded, Duration ranFor) {}

    private Lifecycle() {}

    public static Step next(ReconcileInput situation) {
        Step step = progress(situation);
        return ClassPriority.follow(situation)
                .map(write -> Step.both(step, write))
                .orElse(step);
    }

    private static Step progress(ReconcileInput situation) {
        HubJob job = situation.job();
        HubWorkload workload = situation.workload();
        if (situation.catalog().isTerminating(situation.key().namespace())) {
            Optional<Step> step = inTerminatingNamespace(situation);
            if (step.isPresent()) {
                return step.get();
            }
        }
        if (workload == null) {
            return job != null && !job.meta().deleting() && job.outcome().isEmpty()
                    ? WorkloadWrites.create(
                            situation.key(),
                            job,
                            situation.catalog(),
                            !job.wasRestoredInactive(situation.earlier().hub()))
                    : Step.REST;
        }
        if (situation.placement() instanceof Placement.Dispatch dispatch) {
            return admit(situation, workload, dispatch);
        }
        if (workload.isFinished()) {
            return finished(situation, workload);
        }
        // An uninstall takes it away, and without it the copy would outlive its job.
        if (!workload.hasFinalizer()
                && workload.admission() != null
                && workload.isOurs()
                && !workload.meta().deleting()) {
            return WorkloadWrites.addFinalizer(workload);
        }
        // Before all else, so that a job that has ended on the hub is never assigned.
        if (job != null && job.outcome().isPresent()) {
            return new PodFailures(situation, workload).finish(job.outcome().get());
        }
        if (!workload.isOurs() && (job == null || workload.admission() != null)) {
            return foreign(situation, workload);
        }
        if (job == null && !situation.kindIsWatched() && !workload.meta().deleting()) {
            return unwatched(situation, workload);
        }
        if (workload.admission() != null) {
            CurrentAttempt admitted = new CurrentAttempt(situation, workload, workload.admission());
            if (workload.admission().awaitsChecks()) {
                return new AwaitingChecks(admitted).next();
            }
            return workload.admission().isOnHub()
                    ? new RunningOnHub(admitted).next()
                    : new RunningOnWorker(admitted).next();
        }
        return job == null || job.meta().deleting() || workload.meta().deleting()
                ? discard(job, workload)
                : new Adoption(situation, job, workload).step().orElseGet(() -> Pending.next(situation, job, workload));
    }

    /** What the workload wants from the scheduler, or holds. */
    public static Claim claim(ReconcileInput situation) {
        HubJob job = situation.job();
        HubWorkload workload = situation.workload();
        if (workload == null) {
            return new Claim.None();
        }
        if (workload.isFinished() && situation.hubPods().isEmpty()) {
            return workload.admission() == null
                    ? new Claim.None()
                    : new CurrentAttempt(situation, workload, workload.admission()).afterItsEnd();
        }
        if (situation.placement() instanceof Placement.Dispatch dispatch) {
            return dispatch.reservation();
        }
        if (workload.admission() != null) {
            CurrentAttempt admitted = new CurrentAttempt(situation, workload, workload.admission());
            return workload.isOurs() && workload.admission().awaitsChecks()
                    ? new AwaitingChecks(admitted).claim()
                    : admitted.holding(workload.isOnWorker() ? new RunningOnWorker(admitted).unbound() : List.of());
        }
        return job == null
                        || job.meta().deleting()
                        || workload.meta().deleting()
                        || job.outcome().isPresent()
                ? new Claim.None()
                : Pending.claim(situation, job, workload);
    }

    /**
     * Whether an attempt is written off once its worker has been away for the timeout. A job that has gone may have said
     * Wait, and may be created again, so its queue cannot answer for it.
     */
    public static boolean endsOnATimeout(
            @Nullable HubJob job, HubWorkload workload, QueueCatalog catalog, Instant now) {
        if (workload.isFinished()) {
            return CopyRetention.end(job, workload, catalog, now).isEmpty()
                    && (job == null || !workload.conditions().has(FailingWrites.RESULT_PENDING));
        }
        return job != null
                && workload.admission() != null
                && OnWorkerLost.of(
                                job.meta().annotations(),
                                catalog.annotationsOf(workload.admission().clusterQueue()))
                        == OnWorkerLost.REQUEUE;
    }

    /** How a job has ended on its worker, between the hub storing that and the Workload being marked as finished. */
    public static Optional<Ending> ending(ReconcileInput situation) {
        HubJob job = situation.job();
        HubWorkload workload = situation.workload();
        if (job == null
                || workload == null
                || workload.isFinished()
                || !(situation.copy() instanceof CopyState.Reported reported)) {
            return Optional.empty();
        }
        Duration ranFor = Duration.between(workload.conditions().since(HubWorkload.ADMITTED), reported.since());
        return job.outcome().map(outcome -> new Ending(outcome.succeeded(), ranFor));
    }

    /** The next moment at which time alone brings a step. */
    public static Optional<Instant> alarm(ReconcileInput situation) {
        Optional<Instant> pauseEnd = Optional.ofNullable(situation.workload())
                .flatMap(PreemptionBackoff::pauseEnd)
                .filter(situation.now()::isBefore);
        return Stream.concat(nextDeadline(situation).stream(), pauseEnd.stream())
                .min(Comparator.naturalOrder());
    }

    private static Optional<Instant> nextDeadline(ReconcileInput situation) {
        HubJob job = situation.job();
        HubWorkload workload = situation.workload();
        if (workload == null) {
            return Optional.empty();
        }
        if (workload.isFinished()) {
            return new CopyRetention(situation, workload)
                    .until()
                    .or(() -> expiry(situation, workload))
                    .filter(situation.now()::isBefore);
        }
        if (workload.admission() == null) {
            return Optional.of(workload.backoffEnd())
                    .filter(situation.now()::isBefore)
                    .or(() -> job == null ? Optional.empty() : new Adoption(situation, job, workload).alarm());
        }
        return job == null
                ? Optional.empty()
                : new Deadlines(new CurrentAttempt(situation, workload, workload.admission()), job).next();
    }

    /** What the job's owner should know, although it stops nothing. */
    public static Optional<JobEvent> warning(ReconcileInput situation) {
        HubJob job = situation.job();
        HubWorkload workload = situation.workload();
        if (job == null || workload == null || workload.admission() == null) {
            return Optional.empty();
        }
        if (workload.admission().isOnHub() && workload.isOurs() && !workload.isFinished()) {
            return ignoredOnHub(job);
        }
        Optional<JobEvent> ofCopy =
                new CopyRetention(situation, workload).whyNot().or(() -> Undercharge.of(situation, job, workload));
        if (ofCopy.isPresent() || !workload.isOnWorker() || !job.kind().canSuspend()) {
            return ofCopy;
        }
        return job.hubController()
                .map(controller -> new JobEvent(
                        job,
                        true,
                        new Problem(
                                Evictions.HUB_CONTROLLER,
                                ("The controller %s on the hub acts on this job too. The job stays suspended there, so it runs only on its worker,"
                                                + " but its status shows only once it ends. Keep only the CRD on the hub.")
                                        .formatted(controller))));
    }

    /** Lets go of a Workload that nothing runs for. If its job lives on, that gets a new one. */
    static Step discard(@Nullable HubJob job, HubWorkload workload) {
        if (job != null && !job.meta().deleting() && !job.isAtRest()) {
            return JobWrites.suspend(job);
        }
        if (!workload.meta().deleting()) {
            return WorkloadWrites.delete(workload);
        }
        return workload.hasFinalizer() ? WorkloadWrites.removeFinalizer(workload) : Step.REST;
    }

    /**
     * Kubernetes deletes the jobs and Workloads itself, so a waiting Workload only gives up its finalizer. An admitted
     * one is deleted now, which keeps it from starting, and is then stopped as any other.
     */
    private static Optional<Step> inTerminatingNamespace(ReconcileInput situation) {
        HubWorkload workload = situation.workload();
        if (workload == null) {
            return Optional.of(Step.REST);
        }
        if (workload.admission() == null) {
            return Optional.of(workload.hasFinalizer() ? WorkloadWrites.removeFinalizer(workload) : Step.REST);
        }
        return workload.meta().deleting() || workload.isFinished()
                ? Optional.empty()
                : Optional.of(WorkloadWrites.delete(workload));
    }

    /** If its queue has stopped, an admission that got no answer is settled by another write against the same version. */
    private static Step admit(ReconcileInput situation, HubWorkload workload, Placement.Dispatch dispatch) {
        Admission admission = dispatch.reservation().admission();
        StatusPatch status = new StatusPatch(workload, situation.now());
        Resolved<ClusterQueueInfo> queue = situation.catalog().clusterQueue(admission.clusterQueue());
        return queue.found()
                .map(active -> (dispatch.hasEvicted() ? status.preemptedOthers() : status).admit(admission, active))
                .orElseGet(() -> {
                    Problem why = AwaitingChecks.cancellation(queue.fault().orElseThrow());
                    return workload.admission() == null ? status.waiting(why) : status.evict(why);
                });
    }

    private static Optional<JobEvent> ignoredOnHub(HubJob job) {
        List<String> ignored = Stream.concat(
                        job.meta().annotations().keySet().stream().filter(PlacementRules.ANNOTATIONS::contains),
                        job.podSets().stream()
                                .filter(podSet -> !podSet.topologyRequest().equals(PodSetTopologyRequest.NONE))
                                .map(podSet -> "the topology of pod set " + podSet.name()))
                .toList();
        String text =
                "The job runs on the hub, where Fairlead does not act on %s. Use a queue that dispatches, or expect no effect.";
        return ignored.isEmpty()
                ? Optional.empty()
                : Optional.of(new JobEvent(
                        job, true, new Problem("FieldsIgnored", text.formatted(String.join(", ", ignored)))));
    }

    private static Step finished(ReconcileInput situation, HubWorkload workload) {
        if (workload.hasFinalizer() && workload.admission() != null && workload.isOurs()) {
            CurrentAttempt admitted = new CurrentAttempt(situation, workload, workload.admission());
            return workload.isOnWorker()
                    ? new RunningOnWorker(admitted).release()
                    : new RunningOnHub(admitted).release();
        }
        if (workload.hasFinalizer()) {
            return WorkloadWrites.removeFinalizer(workload);
        }
        // The garbage collector takes it with its job, unless that was deleted with --cascade=orphan.
        boolean orphaned =
                situation.job() == null && workload.isOurs() && !workload.meta().owned();
        boolean expired = expiry(situation, workload)
                .filter(time -> !situation.now().isBefore(time))
                .isPresent();
        return orphaned || expired ? discard(null, workload) : Step.REST;
    }

    /** A job that does not show its end would be queued again, were its Workload to go. */
    private static Optional<Instant> expiry(ReconcileInput situation, HubWorkload workload) {
        return situation
                .catalog()
                .policy()
                .retention()
                .filter(kept ->
                        situation.job() != null && situation.job().outcome().isPresent())
                .map(workload.conditions().since(HubWorkload.FINISHED)::plus);
    }

    /** The job may well exist, so nothing is stopped on the strength of its not being seen. */
    private static Step unwatched(ReconcileInput situation, HubWorkload workload) {
        Problem why = new Problem(
                "KindUnavailable",
                ("Jobs of kind %s cannot be watched on the hub, so this one is left as it is."
                                + " Restore the kind's CRD, description or role.")
                        .formatted(workload.kind()));
        return Step.orRest(
                workload.admission() == null
                        ? Pending.explain(situation, null, workload, why)
                                .map(write -> write.after(CurrentAttempt.PATIENCE))
                        : new CurrentAttempt(situation, workload, workload.admission()).say(Optional.of(why)));
    }

    private static Step foreign(ReconcileInput situation, HubWorkload workload) {
        if (workload.meta().deleting()) {
            return discard(null, workload);
        }
        if (workload.admission() == null) {
            return Step.orRest(Pending.explain(situation, null, workload, NO_JOB));
        }
        return workload.conditions().has(HubWorkload.WAITING_FOR_WORKER)
                ? Step.REST
                : new StatusPatch(workload, situation.now()).waitingForWorker(Optional.of(NOT_OURS));
    }
}
