package fairlead.manager.lifecycle.rules;

import fairlead.api.Problem;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.manager.lifecycle.input.CopyState;
import fairlead.manager.lifecycle.input.SchedulerAnswer;
import fairlead.manager.lifecycle.model.AdmissionCheckStates;
import fairlead.manager.lifecycle.model.Eviction;
import fairlead.manager.lifecycle.model.Eviction.Reason;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.lifecycle.step.WorkloadWrites;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.scheduler.nodes.NodePool;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** The reasons for which an attempt has to stop. */
public final class Evictions {
    private Evictions() {}

    /** The first write of a stop, if anything on the hub calls for one. */
    public static Optional<Step> causedOnHub(CurrentAttempt attempt, HubJob job) {
        HubWorkload workload = attempt.workload();
        if (workload.isActive() && workload.conditions().isTrue(HubWorkload.DEACTIVATION_TARGET)) {
            return Optional.of(WorkloadWrites.deactivate(workload));
        }
        QueueCatalog catalog = attempt.input().catalog();
        String queue = attempt.admission().clusterQueue();
        AdmissionCheckStates checks = workload.checks().among(catalog.checksOf(queue));
        return ownersHold(job, workload)
                .or(() -> catalog.whyDrained(workload.localQueue(), queue))
                .or(() -> edit(job, workload))
                .map(why -> attempt.evict(job, why))
                .or(() -> checks.rejection().map(why -> attempt.status().markForDeactivation(why)))
                .or(() -> checks.retry().map(why -> attempt.evict(job, why)))
                .or(() -> preemption(attempt, job))
                .or(() -> new Deadlines(attempt, job).overdue());
    }

    /** Why a dispatched job must stop, by what is known of its worker and its copy. */
    public static Optional<Problem> causedOnWorker(WorkerCopy copy, HubJob job) {
        return copy.writeOff()
                .or(() -> givenUpInReach(copy))
                .or(() -> unstoppableHubController(job))
                .or(() -> lostCopy(copy, job))
                .or(() -> failedStart(copy));
    }

    /** When a copy whose pods cannot start is given up. */
    public static Optional<Instant> startDeadline(WorkerCopy copy) {
        // An agent that has restarted does not know that the job has run, but the PodsReady condition shows it.
        if (!(copy.state() instanceof CopyState.Reported reported)
                || copy.attempt().workload().conditions().has(HubWorkload.PODS_READY)) {
            return Optional.empty();
        }
        AttemptReport report = reported.report();
        if (report.lacking()) {
            return Optional.of(reported.since().plus(Timeouts.MISSING_OBJECT));
        }
        // The agent remembers a pod that was refused even when the job no longer needs that pod.
        if (!report.stalled() || (report.health() != null && report.health().allAreWell())) {
            return Optional.empty();
        }
        // A pool's timeout also holds once its nodes have come, or the job would be evicted just before its pods bind.
        Stream<Duration> timeouts = copy.suitablePools().stream().map(NodePool::timeout);
        return Optional.of(
                reported.since().plus(timeouts.max(Comparator.naturalOrder()).orElse(Timeouts.UNSCHEDULABLE_PODS)));
    }

    /** Why a job must neither run nor queue: its Workload is deactivated, or its owner has suspended it. */
    static Optional<Problem> ownersHold(HubJob job, HubWorkload workload) {
        if (!workload.isActive()) {
            return Optional.of(deactivation(workload));
        }
        return job.isHeldByOwner()
                ? Optional.of(
                        new Problem("JobSuspended", job + " was suspended by its owner. Resume it to queue it again."))
                : Optional.empty();
    }

    /** Why a job cannot be dispatched: a controller on the hub acts on it, and its kind cannot be suspended. */
    static Optional<Problem> unstoppableHubController(HubJob job) {
        String text =
                "The controller %s on the hub acts on %s and would run it there too. Keep only the CRD on the hub, and create the job again.";
        return job.hubController()
                .filter(controller -> !job.kind().canSuspend())
                .map(controller -> Reason.HUB_CONTROLLER_ACTIVE.because(text.formatted(controller, job)));
    }

    /** Names the cause too, if it was Fairlead that deactivated the Workload. */
    private static Problem deactivation(HubWorkload workload) {
        String text = "The Workload is deactivated. Set its spec.active to true to queue the job again.";
        if (workload.conditions().isTrue(HubWorkload.DEACTIVATION_TARGET)) {
            Problem cause = workload.conditions().why(HubWorkload.DEACTIVATION_TARGET);
            return Eviction.deactivation(cause.reason(), cause.message() + " " + text);
        }
        return Reason.DEACTIVATED.because(workload.lastEviction()
                .filter(last -> last.deactivationCause().isPresent())
                .map(Eviction::message)
                .orElse(text));
    }

    /**
     * The webhook refuses edits of a started job, so only its size is compared. A full comparison would take the new
     * defaults of an upgraded hub for an edit, and restart every job.
     */
    private static Optional<Problem> edit(HubJob job, HubWorkload workload) {
        boolean changed =
                job.hasStarted(workload.attempt()) ? workload.differsInSizeFrom(job) : !workload.describes(job);
        return changed
                ? Optional.of(new Problem("JobChanged", job + " was edited after its admission, and is queued again."))
                : Optional.empty();
    }

    private static Optional<Step> preemption(CurrentAttempt attempt, HubJob job) {
        return Optional.ofNullable(attempt.input().answer().preemption())
                .map(SchedulerAnswer.Preemption::why)
                .map(why -> attempt.status()
                        .preempt(why)
                        .withEvent(attempt.evictionEvent(job, Reason.PREEMPTED.because(why.message()))));
    }

    /** A job that stayed on a given-up cluster would be written off at the next short drop of the link, and run twice. */
    private static Optional<Problem> givenUpInReach(WorkerCopy copy) {
        String text = "Cluster %s has spec.givenUp, although it is in reach.";
        return copy.attempt().input().catalog().worker(copy.cluster()).givenUp()
                        && !(copy.state() instanceof CopyState.OutOfReach)
                ? Optional.of(new Problem("ClusterDrained", text.formatted(copy.cluster())))
                : Optional.empty();
    }

    private static Optional<Problem> lostCopy(WorkerCopy copy, HubJob job) {
        boolean lost = copy.state().in(Phase.INTERRUPTED).isPresent()
                || copy.state().in(Phase.GONE).isPresent()
                || (copy.state() instanceof CopyState.Absent
                        && job.hasStarted(copy.attempt().id()));
        String text = "The copy on %s was deleted or suspended there.";
        return lost ? Optional.of(Reason.COPY_LOST.because(text.formatted(copy.cluster()))) : Optional.empty();
    }

    private static Optional<Problem> failedStart(WorkerCopy copy) {
        Optional<Problem> refusal = copy.state()
                .in(Phase.REJECTED)
                .map(report -> Reason.REJECTED_BY_WORKER.because(
                        "%s refused the copy: %s".formatted(copy.cluster(), report.note())));
        if (refusal.isPresent()
                || startDeadline(copy).filter(copy.attempt().input()::hasPassed).isEmpty()) {
            return refusal;
        }
        AttemptReport report = copy.state().latestReport().orElseThrow();
        String cause = "%s could not start the copy: %s".formatted(copy.cluster(), report.note());
        if (report.lacking()) {
            return Optional.of(Reason.MISSING_ON_WORKER.because(cause));
        }
        String slow = "%s did not add nodes to pool %s within %d seconds: %s";
        return copy.awaitedPools().stream()
                .max(Comparator.comparing(NodePool::timeout))
                .map(pool -> Reason.SCALE_UP_TIMED_OUT.because(slow.formatted(
                        copy.cluster(), pool.name(), pool.timeout().toSeconds(), report.note())))
                .or(() -> Optional.of(Reason.UNSCHEDULABLE_ON_WORKER.because(cause)));
    }
}
