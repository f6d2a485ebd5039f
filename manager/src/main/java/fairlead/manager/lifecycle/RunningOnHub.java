package fairlead.manager.lifecycle;

import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kinds.copy.PodSetInjection;
import fairlead.api.worker.PlacementRules;
import fairlead.manager.lifecycle.faults.HubFault;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.pods.HubPodWrites;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.lifecycle.step.JobWrites;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.scheduler.workload.Claim;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** The workload is admitted to a hub-local queue. The hub job itself gets its pod set updates and is resumed. */
record RunningOnHub(ReconcileInput input, CurrentAttempt attempt, HubJob job) implements WorkloadPhase {
    private static final Problem NO_PODS = new Problem(
            "Starting",
            "On the hub, no pod has been created. See the job's events, and check that its controller runs there.");

    @Override
    public Step next() {
        Evictions evictions = new Evictions(attempt);
        // The refund goes first, since the Job controller counts a lost pod within a second.
        return evictions
                .first()
                .or(evictions::nodeFault)
                .orElseGet(() -> job.hasStarted(attempt.id()) ? follow() : start())
                .startingWith(input.hubFault().flatMap(HubFault::refund));
    }

    @Override
    public Claim claim() {
        return attempt.holding();
    }

    @Override
    public Stream<Instant> alarms() {
        return new Evictions(attempt).deadlines();
    }

    @Override
    public Optional<JobEvent> warning() {
        String ignored = job.meta().annotations().keySet().stream()
                .filter(key -> PlacementRules.ANNOTATIONS.contains(key)
                        || (job.isGated() && key.equals(Names.MAX_NODE_RESTARTS_ANNOTATION)))
                .collect(Collectors.joining(", "));
        String text =
                "The job runs on the hub, where Fairlead does not act on %s. Use a queue that dispatches, or expect no effect.";
        return ignored.isEmpty()
                ? Optional.empty()
                : Optional.of(JobEvent.warning(job, new Problem("FieldsIgnored", text.formatted(ignored))));
    }

    @Override
    public Step afterLastingFailure(Step planned, Problem failure) {
        return planned.and(attempt.giveUpUnstarted(failure));
    }

    /** Editing and resuming are two writes, since some kinds accept new templates only while they stay suspended. */
    private Step start() {
        if (job.isGated()) {
            return attempt.start(job, Map.of(), any -> attempt.markStarted(job));
        }
        if (job.isInjected()) {
            return attempt.markStarted(job);
        }
        OptionalInt count = attempt.partialCount(job);
        // The labels lack the origin, so that an agent on the same cluster does not take these pods for a copy's.
        return attempt.start(job, attempt.id().labels(), injections -> {
            ObjectNode injected = count.isPresent()
                    ? PodSetInjection.applyResized(
                            job.kind(), job.object(), job.templates(), injections, count.getAsInt())
                    : PodSetInjection.apply(job.kind(), job.object(), job.templates(), injections);
            PodSetInjection.avoid(
                    job.kind(), injected, input.avoidedNodes(attempt.workload()).names());
            return JobWrites.edit(job, injected);
        });
    }

    private Step follow() {
        boolean idle = attempt.hasPods()
                && input.hubPods().isEmpty()
                && !job.kind().isReady(job.object())
                && !job.kind().hasProgress(job.object());
        Optional<Step.Write> release = job.isGated()
                ? attempt.updates()
                        .injections(attempt.id().labels())
                        .flatMap(injections ->
                                HubPodWrites.release(job, attempt.workload(), attempt.admission(), injections))
                : Optional.empty();
        return attempt.follow(
                job, release, idle ? Optional.of(NO_PODS) : input.hubRoom().holdUp());
    }
}
