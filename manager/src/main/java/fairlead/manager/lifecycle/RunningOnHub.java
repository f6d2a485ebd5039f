package fairlead.manager.lifecycle;

import fairlead.api.Attempt;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.kinds.PodSetInfo;
import fairlead.api.kinds.copy.PodSetInjection;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubPod;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.rules.CurrentAttempt;
import fairlead.manager.lifecycle.rules.SlowStop;
import fairlead.manager.lifecycle.step.JobWrites;
import fairlead.manager.lifecycle.step.Step;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** The steps of a workload that was admitted to a hub-local queue: the job itself is injected into, and resumed. */
record RunningOnHub(CurrentAttempt admitted) {
    /** A controller that has not seen the suspension yet may still create a pod. */
    private static final Duration SETTLE = Duration.ofSeconds(2);

    Step next() {
        ReconcileInput situation = admitted.situation();
        HubWorkload workload = admitted.workload();
        HubJob job = situation.job();
        if (job == null || job.meta().deleting()) {
            return oncePodsAreGone(Lifecycle.discard(job, workload));
        }
        Optional<Problem> eviction = workload.eviction();
        if (workload.meta().deleting() || eviction.isPresent()) {
            if (!job.isAtRest()) {
                return JobWrites.suspend(job);
            }
            return oncePodsAreGone(
                    workload.meta().deleting()
                            ? Lifecycle.discard(job, workload)
                            : admitted.status().requeue(eviction.orElseThrow()));
        }
        return admitted.interruption(job).orElseGet(() -> run(job));
    }

    /** Two writes, since some kinds take changes to their templates only while they stay suspended. */
    private Step run(HubJob job) {
        Attempt attempt = admitted.workload().attempt();
        if (job.hasStarted(attempt)) {
            boolean idle = admitted.situation().hubPods().isEmpty()
                    && !job.kind().isReady(job.object())
                    && !job.kind().hasProgress(job.object());
            Problem why = new Problem(
                    "Starting",
                    "On the hub, no pod has been created. See the job's events, and check that its controller runs there.");
            return Step.Several.of(Stream.of(
                    admitted.noteSize(job),
                    admitted.say(Optional.of(why).filter(problem -> idle)),
                    admitted.sayReadiness(job),
                    admitted.sayReclaimable(job)));
        }
        if (job.isInjected()) {
            return JobWrites.startOnHub(
                    job, attempt, admitted.situation().earlier().hub());
        }
        Optional<Step.Write> size = admitted.noteSize(job);
        if (size.isPresent()) {
            return size.get();
        }
        // Without the origin label, so that an agent on the same cluster does not take these pods for a copy's.
        return admitted.withInjections(
                job, attempt.labels(), injections -> JobWrites.edit(job, injected(job, injections)));
    }

    private ObjectNode injected(HubJob job, Map<String, PodSetInfo> injections) {
        OptionalInt count = admitted.partialCount(job);
        return count.isPresent()
                ? PodSetInjection.applyResized(job.kind(), job.object(), job.templates(), injections, count.getAsInt())
                : PodSetInjection.apply(job.kind(), job.object(), job.templates(), injections);
    }

    /** Some kinds leave pods running after their end, and here no copy is deleted to take those along. */
    Step release() {
        return admitted.situation().hubPods().isEmpty() ? new SlowStop(admitted).release() : awaitPods();
    }

    private Step oncePodsAreGone(Step last) {
        if (!admitted.situation().hubPods().isEmpty()) {
            return awaitPods();
        }
        return last instanceof Step.Write write ? write.after(SETTLE) : last;
    }

    private Step awaitPods() {
        HubJob job = admitted.situation().job();
        List<HubPod> pods = admitted.situation().hubPods();
        Problem why = new Problem(
                "Stopping",
                "On the hub, pods have not ended: "
                        + Text.few(pods.stream().map(HubPod::describe).toList(), ", "));
        boolean mayGetPods = job != null && !job.isStill() && job.outcome().isEmpty();
        Map<String, Integer> lastPods = mayGetPods || !pods.stream().allMatch(HubPod::deleting)
                ? Map.of()
                : pods.stream().collect(Collectors.toMap(HubPod::podSet, pod -> 1, Integer::sum));
        SlowStop stopping = new SlowStop(admitted);
        return Step.Several.of(Stream.of(
                // A job that is deleted in the foreground waits for its pods, and its operator may go on making them.
                Optional.ofNullable(job)
                        .filter(deleted -> mayGetPods && deleted.meta().deleting())
                        .map(deleted -> JobWrites.suspend(deleted).after(CurrentAttempt.PATIENCE)),
                stopping.returnQuota(lastPods),
                admitted.say(Optional.of(why)),
                stopping.reportOverdue(why.message(), true)));
    }
}
