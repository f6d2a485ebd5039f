package fairlead.manager.lifecycle;

import fairlead.api.Problem;
import fairlead.api.kinds.PodSetTemplate;
import fairlead.api.kinds.ReferencedObjects;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kinds.copy.PreferredNodes;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.api.resources.Resources;
import fairlead.manager.lifecycle.input.CopyState;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.Eviction;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.Provenance;
import fairlead.manager.lifecycle.rules.Adoption;
import fairlead.manager.lifecycle.rules.CurrentAttempt;
import fairlead.manager.lifecycle.rules.Deadlines;
import fairlead.manager.lifecycle.rules.Evictions;
import fairlead.manager.lifecycle.rules.PodFailures;
import fairlead.manager.lifecycle.rules.WorkerCopy;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.lifecycle.step.JobWrites;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.scheduler.workload.Claim;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** The workload is admitted to a worker. Its copy is created there, and the copy's status is mirrored to the hub. */
record RunningOnWorker(ReconcileInput input, WorkerCopy copy, HubJob job) implements WorkloadPhase {

    @Override
    public Step next() {
        CurrentAttempt attempt = copy.attempt();
        return Evictions.causedOnHub(attempt, job)
                .or(() -> adoption().afterRestore(attempt))
                .or(() -> Evictions.causedOnWorker(copy, job).map(why -> attempt.evict(job, why)))
                .orElseGet(() -> needsAssignment() ? assign(attempt) : follow(attempt));
    }

    @Override
    public Claim claim() {
        return copy.attempt().holding(job);
    }

    @Override
    public Stream<Instant> alarms() {
        return Stream.concat(new Deadlines(copy.attempt(), job).all(), Evictions.startDeadline(copy).stream());
    }

    @Override
    public Optional<JobEvent> warning() {
        return undercharge().or(this::activeHubController).map(what -> JobEvent.warning(job, what));
    }

    /** A creation that is held up gets its order again, since an agent that has restarted needs the progress in it. */
    private boolean needsAssignment() {
        return copy.state() instanceof CopyState.Absent
                || copy.state()
                        .in(Phase.CREATING)
                        .filter(report -> !report.note().isEmpty())
                        .isPresent();
    }

    /** Builds the copy from the hub job, and orders the worker to create it. */
    private Step assign(CurrentAttempt attempt) {
        // An admission that was restored from a backup may have been overtaken by a later attempt.
        Optional<Problem> earlierRun = adoption().hold();
        if (earlierRun.isPresent()) {
            return attempt.evict(job, earlierRun.get());
        }
        return attempt.start(job, Map.of(), injections -> {
            ObjectNode sized = attempt.asAdmitted(job);
            List<PodSetTemplate> templates = attempt.partialCount(job).isPresent()
                    ? job.kind().templates(sized, ReferencedObjects.NONE)
                    : job.templates();
            ObjectNode object = Copies.prepare(job.kind(), sized, templates, injections);
            attempt.workload().defaults().writeInto(job.kind(), object, templates);
            PreferredNodes.apply(object, templates, input.expectedNodes().hosts());
            Provenance.stamp(object, input.hub(), job, attempt.admission());
            Progress progress = job.kind().progress(sized);
            Copies.awaitProgress(job.kind(), object, progress);
            return new Step.Order(
                    copy.cluster(),
                    new Message.Assign(attempt.id(), object, progress),
                    Step.orNone(attempt.reportHoldUp(copy.holdUp())));
        });
    }

    private Step follow(CurrentAttempt attempt) {
        Optional<AttemptReport> running = copy.state().in(Phase.RUNNING);
        boolean resumedOnHub = job.kind().staysSuspendedOnHub() && !job.isSuspended();
        // The hub job is marked as started only once the copy exists, so the mark proves that a copy did exist.
        if (running.isPresent() && (!job.hasStarted(attempt.id()) || resumedOnHub)) {
            return copy.markStarted(job);
        }
        // A controller on the hub would undo each write of the status, so then only the final status is written.
        Optional<Step.Write> mirror = running.filter(
                        report -> job.hubController().isEmpty())
                .flatMap(report -> JobWrites.mirror(job, report, input.now()))
                .filter(input::mayTakeEffect)
                .map(write -> write.after(Timeouts.RUNNING_STATUS_DEBOUNCE));
        return attempt.follow(job, mirror, copy.holdUp())
                .and(new PodFailures(input, attempt.workload()).whileRunning(attempt, job));
    }

    /** Notices pods that request more on their worker than the hub could tell from their job. */
    private Optional<Problem> undercharge() {
        Resources bound = copy.state().in(Phase.RUNNING).stream()
                .flatMap(report -> report.bound().values().stream())
                .reduce(Resources.NONE, Resources::plus);
        Resources counted = copy.attempt().workload().podSets().stream()
                .map(podSet -> podSet.shape().footprint().times(podSet.count()))
                .reduce(Resources.NONE, Resources::plus);
        Set<String> excess = bound.minus(counted).names();
        // More pods than were counted means that some are being replaced, which is temporary.
        if (excess.isEmpty() || excess.contains(Resources.PODS)) {
            return Optional.empty();
        }
        String text = "On cluster %s the job's pods request more %s than was counted. State their requests in the job,"
                + " or give the hub the same LimitRange and RuntimeClass as that cluster.";
        return Optional.of(
                new Problem("RequestsNotCharged", text.formatted(copy.cluster(), String.join(", ", excess))));
    }

    private Optional<Problem> activeHubController() {
        String text =
                "The controller %s on the hub acts on this job too. The job stays suspended there, so it runs only on its worker,"
                        + " but its status shows only once it ends. Keep only the CRD on the hub.";
        return job.hubController()
                .filter(controller -> job.kind().canSuspend())
                .map(controller -> Eviction.Reason.HUB_CONTROLLER_ACTIVE.because(text.formatted(controller)));
    }

    private Adoption adoption() {
        return new Adoption(input, job, copy.attempt().workload());
    }
}
