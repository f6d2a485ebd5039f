package fairlead.manager.lifecycle;

import fairlead.api.Problem;
import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kinds.copy.PreferredNodes;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.nodes.PodSet;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.manager.lifecycle.input.CopyState;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.Provenance;
import fairlead.manager.lifecycle.rules.Adoption;
import fairlead.manager.lifecycle.rules.CopyRetention;
import fairlead.manager.lifecycle.rules.CurrentAttempt;
import fairlead.manager.lifecycle.rules.Evictions;
import fairlead.manager.lifecycle.rules.PodFailures;
import fairlead.manager.lifecycle.rules.ReportedProgress;
import fairlead.manager.lifecycle.rules.SlowStop;
import fairlead.manager.lifecycle.step.JobWrites;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.scheduler.nodes.NodePool;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** The steps of a workload that was admitted to a worker: it starts, runs, and ends or is stopped. */
public final class RunningOnWorker {
    private final CurrentAttempt admitted;
    private final ReconcileInput situation;
    private final HubWorkload workload;
    private final String cluster;
    private final CopyState sighting;

    public RunningOnWorker(CurrentAttempt admitted) {
        this.admitted = admitted;
        this.situation = admitted.situation();
        this.workload = admitted.workload();
        this.cluster = admitted.admission().cluster();
        this.sighting = situation.copy();
    }

    Step next() {
        HubJob job = situation.job();
        Optional<AttemptReport> ended = sighting.in(Phase.ENDED);
        if (job != null && ended.isPresent()) {
            return storeResult(job, ended.get());
        }
        if (job == null || job.meta().deleting() || workload.meta().deleting()) {
            return isGone() ? Lifecycle.discard(job, workload) : stop(job != null);
        }
        Optional<Problem> eviction = workload.eviction();
        if (eviction.isPresent() && !isGone()) {
            return stop(true);
        }
        if (eviction.isPresent()) {
            return job.isAtRest() ? causes().requeue(eviction.get()) : JobWrites.suspend(job);
        }
        return admitted.interruption(job)
                .or(() -> new Adoption(situation, job, workload).afterASnapshot(admitted))
                .or(() -> loss().or(this::givenUpInReach)
                        .or(() -> Evictions.rival(job))
                        .or(() -> Evictions.onWorker(this, job.hasStarted(workload.attempt())))
                        .map(why -> admitted.evict(job, why)))
                .orElseGet(() -> needsAssignment() ? assign(job) : follow(job));
    }

    /** The result is stored on the hub, so the copy may go, unless it is to be kept. The finalizer stays until it has. */
    Step release() {
        HubJob job = situation.job();
        if (job != null
                && !job.meta().deleting()
                && !workload.meta().deleting()
                && workload.conditions().has(FailingWrites.RESULT_PENDING)) {
            Optional<AttemptReport> ended = sighting.in(Phase.ENDED);
            if (job.outcome().isPresent()) {
                return admitted.status().resultStored();
            } else if (ended.isPresent()) {
                return storeResult(job, ended.get());
            }
        }
        Optional<Step.Write> cause = causes().afterTheEnd();
        if (cause.isPresent()) {
            return cause.get();
        }
        if (new CopyRetention(situation, workload).until().isPresent()) {
            return new Step.Order(cluster, new Message.Release(workload.attempt()), Step.REST);
        }
        // A job that has ended cannot run twice, so its Workload need not wait for a cluster that nobody has
        // registered.
        boolean unregistered = endsOnATimeout()
                && sighting instanceof CopyState.OutOfReach away
                && away.why().reason().equals(CopyState.NOT_REGISTERED);
        return isGone() || unregistered || sighting instanceof CopyState.Absent
                ? new SlowStop(admitted).release()
                : stop(false);
    }

    public CurrentAttempt admitted() {
        return admitted;
    }

    /** The pods whose room the cluster's own report does not show as taken yet. */
    List<PodSet> unbound() {
        boolean creating = !(sighting instanceof CopyState.Reported)
                || sighting.in(Phase.CREATING).isPresent();
        Map<String, Integer> reported =
                sighting.in(Phase.RUNNING).map(AttemptReport::unbound).orElse(Map.of());
        if (!creating && reported.values().stream().allMatch(pods -> pods == 0)) {
            return List.of();
        }
        HubJob job = situation.job();
        return admitted.grants().podSets().stream()
                .map(podSet -> creating
                        ? podSet
                        : podSet.withCount(
                                Math.max(0, Math.min(podSet.count(), reported.getOrDefault(podSet.name(), 0)))))
                .filter(podSet -> podSet.count() > 0)
                .map(podSet -> job == null ? podSet : job.withAntiAffinity(podSet))
                .toList();
    }

    /** The pools without whose new nodes its pods have no room. */
    public List<NodePool> awaitedPools() {
        return suitablePools().stream()
                .filter(pool -> situation.forecast().pools().contains(pool.name()))
                .toList();
    }

    /** The cluster's elastic pools that could add a node for a pod that has none. */
    public List<NodePool> suitablePools() {
        List<PodSet> unbound = sighting.in(Phase.RUNNING).isPresent() ? unbound() : List.of();
        return situation.catalog().worker(cluster).pools().stream()
                .filter(pool -> unbound.stream().map(PodSet::shape).anyMatch(pool::couldHost))
                .toList();
    }

    /** A result wins over whatever stop was under way. */
    private Step storeResult(HubJob job, AttemptReport report) {
        if (!job.hasStarted(workload.attempt()) && !job.meta().deleting()) {
            return JobWrites.dispatched(
                    job, workload.attempt(), cluster, situation.earlier().hub());
        }
        return JobWrites.mirror(job, report, situation.now())
                .<Step>map(write -> write)
                .orElse(Step.REST);
    }

    /** A creation that is held up gets its order again, since an agent that has restarted needs the progress in it. */
    private boolean needsAssignment() {
        return sighting instanceof CopyState.Absent
                || sighting.in(Phase.CREATING)
                        .filter(report -> !report.note().isEmpty())
                        .isPresent();
    }

    private Step assign(HubJob job) {
        // An admission that comes from a snapshot of the hub may have been overtaken by a later attempt.
        Optional<Problem> earlier = new Adoption(situation, job, workload).hold();
        if (earlier.isPresent()) {
            return admitted.evict(job, earlier.get());
        }
        Optional<Step.Write> size = admitted.noteSize(job);
        if (size.isPresent()) {
            return size.get();
        }
        return admitted.withInjections(job, Map.of(), injections -> {
            ObjectNode sized = admitted.asAdmitted(job);
            List<PodSetTemplate> templates = admitted.partialCount(job).isPresent()
                    ? job.kind().templates(sized, ReferencedObjects.NONE)
                    : job.templates();
            ObjectNode copy = Copies.prepare(job.kind(), sized, templates, injections);
            workload.defaults().writeInto(job.kind(), copy, templates);
            PreferredNodes.apply(copy, templates, situation.forecast().hosts());
            Provenance.stamp(copy, situation.earlier().hub(), job, admitted.admission());
            Progress progress = job.kind().progress(sized);
            Copies.awaitProgress(job.kind(), copy, progress);
            return new Step.Order(
                    cluster,
                    new Message.Assign(workload.attempt(), copy, progress),
                    Step.orRest(admitted.say(holdUp())));
        });
    }

    /** The hub job is marked as started only once the copy exists, which makes the mark proof that one did. */
    private Step follow(HubJob job) {
        Optional<AttemptReport> running = sighting.in(Phase.RUNNING);
        boolean letLoose = job.kind().staysSuspendedOnHub() && !job.isStill();
        if (running.isPresent() && (!job.hasStarted(workload.attempt()) || letLoose)) {
            return JobWrites.dispatched(
                    job, workload.attempt(), cluster, situation.earlier().hub());
        }
        // A controller on the hub would undo each write, so there only the final status is worth one.
        Optional<Step.Write> mirror = running.filter(
                        report -> job.hubController().isEmpty())
                .flatMap(report -> JobWrites.mirror(job, report, situation.now()))
                .filter(situation::isWorthwhile)
                .map(write -> write.after(CurrentAttempt.RUNNING_STATUS));
        return Step.Several.of(Stream.of(
                admitted.noteSize(job),
                mirror,
                admitted.sayReadiness(job),
                admitted.sayReclaimable(job),
                admitted.say(holdUp()),
                causes().whileRunning()));
    }

    private PodFailures causes() {
        return new PodFailures(situation, workload);
    }

    /** Absence proves nothing here, since an assignment may be on its way: only GONE ends a stop. */
    private Step stop(boolean keepResult) {
        Optional<ReportedProgress> progress = Optional.ofNullable(situation.job())
                .filter(job -> keepResult)
                .map(job -> new ReportedProgress(situation, job));
        Message remove = new Message.Remove(
                workload.attempt(),
                workload.meta().key().namespace(),
                keepResult,
                progress.map(ReportedProgress::stored).orElse(null));
        return new Step.Order(
                cluster,
                remove,
                Step.Several.of(Stream.concat(
                        Stream.of(progress.flatMap(ReportedProgress::write), admitted.say(holdUp())),
                        whileStopping())));
    }

    private Stream<Optional<Step.Write>> whileStopping() {
        if (!(sighting instanceof CopyState.Reported reported)) {
            return Stream.empty();
        }
        SlowStop stopping = new SlowStop(admitted);
        AttemptReport report = reported.report();
        return Stream.of(
                stopping.returnQuota(workload.isFinished() ? Map.of() : report.lastPods()),
                stopping.reportOverdue(
                        holdUp().map(Problem::message).orElse("Its copy is still on cluster " + cluster),
                        !report.bound().isEmpty()));
    }

    private boolean isGone() {
        return sighting.in(Phase.GONE).isPresent() || loss().isPresent();
    }

    /** Why the attempt is written off without its worker's word. This is the one way in which two copies can overlap. */
    private Optional<Problem> loss() {
        if (!(sighting instanceof CopyState.OutOfReach away) || away.loss() == CopyState.Loss.NONE) {
            return Optional.empty();
        }
        if (away.loss() == CopyState.Loss.GIVEN_UP) {
            return Optional.of(new Problem("WorkerLost", "Cluster %s was given up by an operator.".formatted(cluster)));
        }
        return endsOnATimeout()
                ? Optional.of(new Problem(
                        "WorkerLost",
                        "Cluster %s has been out of reach for longer than workerLostTimeout (%s). %s"
                                .formatted(
                                        cluster, away.why().reason(), away.why().message())))
                : Optional.empty();
    }

    /** Left there, the job would be written off at the next short drop of the link, and run twice. */
    private Optional<Problem> givenUpInReach() {
        return situation.catalog().worker(cluster).givenUp() && !(sighting instanceof CopyState.OutOfReach)
                ? Optional.of(new Problem(
                        "ClusterDrained", "Cluster %s has spec.givenUp, although it is in reach.".formatted(cluster)))
                : Optional.empty();
    }

    private String otherWayOut(CopyState.OutOfReach away) {
        if (away.why().reason().equals(CopyState.KIND_NOT_WATCHED)) {
            return "";
        }
        String giveUp = " If its jobs have stopped for good, an administrator can run \"fairlead give-up %s\"."
                .formatted(cluster);
        return workload.isFinished() || !endsOnATimeout()
                ? giveUp
                : giveUp
                        + " The job also moves after workerLostTimeout, unless the fault is in credentials or on the hub.";
    }

    private boolean endsOnATimeout() {
        return Lifecycle.endsOnATimeout(situation.job(), workload, situation.catalog(), situation.now());
    }

    private Optional<Problem> holdUp() {
        if (sighting instanceof CopyState.OutOfReach lost) {
            return Optional.of(new Problem(
                    "WorkerOutOfReach",
                    "Cluster %s is out of reach, and the job stays assigned to it until it returns. %s%s"
                            .formatted(cluster, lost.why().message(), otherWayOut(lost))));
        }
        if (sighting instanceof CopyState.Reported reported
                && !reported.report().note().isEmpty()) {
            AttemptReport report = reported.report();
            boolean starting = report.phase() == Phase.CREATING || report.phase() == Phase.RUNNING;
            return Optional.of(new Problem(
                    starting ? "Starting" : "Stopping", "On cluster %s, %s".formatted(cluster, report.note())));
        }
        return Optional.empty();
    }
}
