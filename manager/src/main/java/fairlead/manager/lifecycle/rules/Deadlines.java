package fairlead.manager.lifecycle.rules;

import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.manager.lifecycle.input.UnreadyPods;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.queues.QueueingPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The times at which an admitted job has to stop. */
public record Deadlines(CurrentAttempt admitted, HubJob job) {
    public static final String TIME_IS_UP = "MaximumExecutionTimeExceeded";
    public static final String NOT_READY = "PodsReadyTimeout";

    Optional<Step> overdue() {
        return passed(timeLimit())
                .map(time -> admitted.deactivate(new Problem(
                        TIME_IS_UP,
                        "The job has run for its maximum of %d seconds."
                                .formatted(workload().spec().maximumExecutionTimeSeconds()))))
                .or(() -> passed(drain())
                        .map(time -> admitted.evict(
                                job,
                                new Problem(
                                        "ClusterDrained",
                                        "Cluster %s was to be drained by %s."
                                                .formatted(admitted.admission().cluster(), time)))))
                .or(() -> passed(readiness()).flatMap(time -> policy()).map(this::timeOut));
    }

    public Optional<Instant> next() {
        return Stream.of(timeLimit(), drain(), readiness())
                .flatMap(Optional::stream)
                .filter(admitted.situation().now()::isBefore)
                .min(Comparator.naturalOrder());
    }

    private Optional<Instant> timeLimit() {
        return Optional.ofNullable(workload().spec().maximumExecutionTimeSeconds())
                .filter(seconds -> !admitted.admission().awaitsChecks())
                .map(seconds -> workload()
                        .conditions()
                        .since(HubWorkload.ADMITTED)
                        .plusSeconds((long) seconds - workload().pastSeconds()));
    }

    private Optional<Instant> drain() {
        return admitted.situation()
                .catalog()
                .worker(admitted.admission().cluster())
                .drainDeadline();
    }

    /**
     * A job must be seen not to be ready for its whole timeout. During an outage of Fairlead's it may have been ready, or
     * not started at all.
     */
    private Optional<Instant> readiness() {
        Conditions conditions = workload().conditions();
        if (!job.kind().reportsReadiness()
                || !admitted.hasPods()
                || conditions.isTrue(HubWorkload.PODS_READY)
                || admitted.live(job).filter(live -> !job.kind().isReady(live)).isEmpty()) {
            return Optional.empty();
        }
        boolean recovering = conditions.has(HubWorkload.PODS_READY);
        Instant since = Collections.max(List.of(
                conditions.since(recovering ? HubWorkload.PODS_READY : HubWorkload.ADMITTED),
                admitted.situation().inSightSince()));
        return policy().flatMap(policy -> {
            Optional<Instant> start = policy.onlyIfStuck()
                    ? stuck().map(stuck -> Collections.max(List.of(since, stuck.since())))
                    : Optional.of(since);
            Optional<Duration> timeout = recovering ? policy.recoveryTimeout() : Optional.of(policy.timeout());
            return start.flatMap(time -> timeout.map(time::plus));
        });
    }

    private Step timeOut(QueueingPolicy.PodsReady policy) {
        int timeouts = workload().timeouts();
        if (timeouts >= policy.retries().orElse(Integer.MAX_VALUE)) {
            return admitted.deactivate(new Problem(
                    "RequeuingLimitExceeded",
                    "The job's pods did not all become ready in time, in %d attempts.".formatted(timeouts + 1)));
        }
        Problem why = new Problem(
                NOT_READY,
                stuck().filter(stuck -> policy.onlyIfStuck())
                        .map(stuck ->
                                "%s for %d minutes. See the job's events and its PodFailed condition for the cause."
                                        .formatted(
                                                stuck.what(), policy.timeout().toMinutes()))
                        .orElse("The job's pods did not all become ready within the timeout of waitForPodsReady."));
        return admitted.telling(admitted.status().timeOut(why, policy.backoff()), job, why);
    }

    private Optional<UnreadyPods.Stuck> stuck() {
        return admitted.situation().unwell().longest();
    }

    private Optional<Instant> passed(Optional<Instant> deadline) {
        return deadline.filter(time -> !admitted.situation().now().isBefore(time));
    }

    private Optional<QueueingPolicy.PodsReady> policy() {
        return admitted.situation().catalog().policy().podsReady();
    }

    private HubWorkload workload() {
        return admitted.workload();
    }
}
