package fairlead.manager.lifecycle;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kinds.pods.ReportedPod;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.nodes.PodSet;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.api.worker.AnnotationSetting;
import fairlead.manager.lifecycle.faults.NodeRestart;
import fairlead.manager.lifecycle.model.CopyState;
import fairlead.manager.lifecycle.model.Eviction;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.WorkloadSource;
import fairlead.manager.lifecycle.pods.PodMirror;
import fairlead.manager.lifecycle.step.JobWrites;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.scheduler.nodes.NodePool;
import fairlead.manager.scheduler.quota.Admission;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import tools.jackson.databind.node.ObjectNode;

/** An attempt's copy on its worker: how it is removed, when it is written off, and what holds it up. */
public record WorkerCopy(ReconcileInput input, CurrentAttempt attempt, String cluster) {

    /**
     * Whether an attempt is written off once its worker has been away for the timeout. An unfinished job that cannot be
     * seen never is: it may have asked to wait and may be created again, so its queue's policy cannot answer for it.
     */
    public static boolean mayBeWrittenOff(
            WorkloadSource source, HubWorkload workload, QueueCatalog catalog, Instant now) {
        if (workload.isFinished()) {
            return keptUntil(source, workload, catalog, now).isEmpty()
                    && (source instanceof WorkloadSource.DeletedJob || !workload.isResultPending());
        }
        Admission admission = workload.admission();
        return admission != null
                && source.visibleJob()
                        .flatMap(job -> AnnotationSetting.ON_WORKER_LOST.of(
                                job.meta().annotations(), catalog.annotationsOf(admission.clusterQueue())))
                        .equals(Optional.of(AnnotationSetting.OnWorkerLost.REQUEUE));
    }

    boolean mayBeWrittenOff() {
        return mayBeWrittenOff(input.source(), attempt.workload(), input.catalog(), input.now());
    }

    Step storeResult(HubJob job, AttemptReport result) {
        return job.hasStarted(attempt.id()) || job.meta().deleting()
                ? Step.of(mirror(job, result))
                : attempt.markStarted(job);
    }

    PodMirror podsOf(HubJob job) {
        return new PodMirror(
                job,
                attempt.id(),
                input.hub(),
                input.copy().latestReport().map(AttemptReport::status).orElseGet(Json::object));
    }

    Optional<Step.Write> mirror(HubJob job, AttemptReport report) {
        if (job.isGroup()) {
            return podsOf(job)
                    .storeResults(input.now())
                    .filter(input::mayTakeEffect)
                    .findFirst();
        }
        ObjectNode status = input.nodeRestart().map(NodeRestart::ownStatus).orElse(report.status());
        return JobWrites.status(job, job.kind().mirroredStatus(job.object(), status, input.now()));
    }

    /** A copy that is merely absent has not gone, since the order to create it may still be on its way. */
    boolean isGone() {
        return input.copy().is(Phase.GONE) || writeOff().isPresent();
    }

    /**
     * Orders the copy's removal. The agent keeps the copy until an order says that the hub has stored its progress, so
     * the progress survives a crash of either side.
     *
     * @param recipient the job that takes over the copy's progress and result; empty if neither is wanted
     */
    Step remove(Optional<HubJob> recipient) {
        Optional<AttemptReport> report = input.copy().latestReport();
        // A group's progress is the results of its members, and the order names them.
        Optional<PodMirror> group = recipient.filter(HubJob::isGroup).map(this::podsOf);
        Progress progress = recipient
                .filter(job -> !job.isGroup())
                .flatMap(job -> report.map(AttemptReport::status).map(job.kind()::progressIn))
                .orElse(Progress.NONE);
        Optional<NodeRestart> restart = input.nodeRestart();
        Progress kept = restart.map(NodeRestart::ownProgress).orElse(progress);
        Predicate<ReportedPod> runsAgain =
                member -> restart.filter(fault -> fault.excuses(member)).isPresent();
        // If the hub refuses the progress as invalid, that is reported and no longer holds up the stop.
        Optional<Step.Write> store = group.map(members -> members.storeResults(input.now(), runsAgain))
                .orElseGet(() ->
                        recipient
                                .flatMap(job -> JobWrites.status(job, job.kind().statusWith(job.object(), kept)))
                                .stream())
                .filter(input::mayTakeEffect)
                .findFirst();
        Progress stored = recipient.isEmpty() ? null : store.isPresent() ? Progress.NONE : progress;
        // A copy that has ended is stopped with a recipient only if a node has made it fail.
        boolean keepResult =
                recipient.isPresent() && (store.isPresent() || !input.copy().is(Phase.ENDED));
        List<String> storedMembers =
                group.filter(any -> store.isEmpty()).map(PodMirror::ended).orElse(List.of());
        Message remove = new Message.Remove(attempt.id(), input.key().namespace(), keepResult, stored, storedMembers);
        SlowStop stop = new SlowStop(input, attempt.workload(), attempt);
        String remains = holdUp().map(Problem::message).orElse("Its copy is still on cluster " + cluster);
        Optional<Step.Write> freed = report.filter(any -> !attempt.workload().isFinished())
                .flatMap(latest -> stop.returnQuota(latest.lastPods()));
        Optional<Step.Write> overdue = report.flatMap(
                latest -> stop.reportOverdue(remains, !latest.bound().isEmpty()));
        Step meanwhile = Step.of(store, attempt.reportHoldUp(holdUp()), freed, overdue);
        return new Step.Order(cluster, remove, meanwhile.writes());
    }

    /** The pools that did not add nodes in time, if the job was evicted for that. */
    public List<NodePool> slowPools() {
        Optional<Eviction.Reason> reason = attempt.workload().eviction().map(Eviction::reason);
        return reason.equals(Optional.of(Eviction.Reason.SCALE_UP_TIMED_OUT)) ? awaitedPools() : List.of();
    }

    /** The pools that must add nodes before the copy's pods have room. */
    List<NodePool> awaitedPools() {
        return suitablePools().stream()
                .filter(pool -> input.expectedNodes().pools().contains(pool.name()))
                .toList();
    }

    /** The cluster's elastic pools that could add a node for one of the copy's unbound pods. */
    List<NodePool> suitablePools() {
        List<PodSet> unbound = input.copy().is(Phase.RUNNING) ? attempt.unboundPods() : List.of();
        return input.catalog().worker(cluster).pools().stream()
                .filter(pool -> unbound.stream().map(PodSet::shape).anyMatch(pool::couldHost))
                .toList();
    }

    /** Why the attempt counts as stopped without its worker's word. This is the only way for two copies to overlap. */
    Optional<Problem> writeOff() {
        if (!(input.copy() instanceof CopyState.OutOfReach away)) {
            return Optional.empty();
        }
        String timedOut = "Cluster %s has been out of reach for longer than workerLostTimeout (%s). %s"
                .formatted(cluster, away.why().reason(), away.why().message());
        Optional<String> why = switch (away.loss()) {
            case NONE -> Optional.empty();
            case GIVEN_UP -> Optional.of("Cluster %s was given up by an operator.".formatted(cluster));
            case TIMED_OUT -> mayBeWrittenOff() ? Optional.of(timedOut) : Optional.empty();
        };
        return why.map(message -> new Problem("WorkerLost", message));
    }

    /** What on the worker keeps the attempt from starting or stopping. */
    Optional<Problem> holdUp() {
        if (input.copy() instanceof CopyState.OutOfReach away) {
            String text = "Cluster %s is out of reach, and the job stays assigned to it until it returns. %s%s";
            return Optional.of(new Problem(
                    "WorkerOutOfReach", text.formatted(cluster, away.why().message(), remedy(away))));
        }
        return input.copy()
                .latestReport()
                .filter(report -> !report.note().isEmpty())
                .map(report -> new Problem(
                        report.phase() == Phase.CREATING || report.phase() == Phase.RUNNING ? "Starting" : "Stopping",
                        "On cluster %s, %s".formatted(cluster, report.note())));
    }

    private String remedy(CopyState.OutOfReach away) {
        if (away.cause() == CopyState.Cause.KIND_NOT_WATCHED) {
            return "";
        }
        String giveUp = " If its jobs have stopped for good, an administrator can run \"fairlead give-up %s\".";
        String timer = " The job also moves after workerLostTimeout, unless the fault is in credentials or on the hub.";
        return giveUp.formatted(cluster) + (!attempt.workload().isFinished() && mayBeWrittenOff() ? timer : "");
    }

    /** Until when the hub's objects ask for a finished Workload's copy to be kept. Empty if that time has passed. */
    static Optional<Instant> keptUntil(WorkloadSource source, HubWorkload workload, QueueCatalog catalog, Instant now) {
        Admission admission = workload.admission();
        boolean workerStays = workload.worker()
                .map(catalog::worker)
                .filter(worker -> !worker.givenUp() && worker.drainDeadline().isEmpty())
                .isPresent();
        if (!(source instanceof WorkloadSource.LiveJob live)
                || admission == null
                || !workerStays
                || workload.meta().deleting()
                || !workload.hasFinalizer()) {
            return Optional.empty();
        }
        // A kept copy holds its Workload, so the default is cut to the time for which Workloads are retained.
        Duration time = AnnotationSetting.KEEP_FINISHED
                .of(live.job().meta().annotations(), catalog.annotationsOf(admission.clusterQueue()))
                .or(() -> catalog.policy()
                        .retention()
                        .afterFinished()
                        .filter(kept -> kept.compareTo(AnnotationSetting.DEFAULT_KEEP) < 0))
                .orElse(AnnotationSetting.DEFAULT_KEEP);
        // Zero is tested apart, because the stored time may be ahead of this manager's clock.
        return Optional.of(workload.finishedAt().plus(time)).filter(end -> !time.isZero() && now.isBefore(end));
    }
}
