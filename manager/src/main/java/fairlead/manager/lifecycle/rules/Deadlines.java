package fairlead.manager.lifecycle.rules;

import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.input.UnreadyPods;
import fairlead.manager.lifecycle.model.Eviction;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.queues.WorkerProfile;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The times at which an admitted job has to stop: its time limit, its cluster's drain, and its readiness timeout. */
public record Deadlines(CurrentAttempt attempt, HubJob job) {

    public Stream<Instant> all() {
        return Stream.of(timeLimit(), drain(), readiness()).flatMap(Optional::stream);
    }

    /** The first write of the stop, if a deadline has passed. */
    Optional<Step> overdue() {
        ReconcileInput input = attempt.input();
        if (timeLimit().filter(input::hasPassed).isPresent()) {
            String text = "The job has run for its maximum of %d seconds."
                    .formatted(workload().spec().maximumExecutionTimeSeconds());
            return Optional.of(attempt.status().markForDeactivation(new Problem(Eviction.TIME_LIMIT_EXCEEDED, text)));
        }
        return drain().filter(input::hasPassed)
                .map(time -> "Cluster %s was to be drained by %s."
                        .formatted(workload().worker().orElseThrow(), time))
                .map(text -> attempt.evict(job, new Problem("ClusterDrained", text)))
                .or(() -> readiness()
                        .filter(input::hasPassed)
                        .flatMap(time -> policy())
                        .map(this::timeOut));
    }

    private Optional<Instant> timeLimit() {
        Instant admitted = workload().conditions().since(HubWorkload.ADMITTED);
        return Optional.ofNullable(workload().spec().maximumExecutionTimeSeconds())
                .filter(seconds -> !attempt.admission().awaitsChecks())
                .map(seconds -> admitted.plusSeconds((long) seconds - workload().pastSeconds()));
    }

    private Optional<Instant> drain() {
        return workload().worker().map(attempt.input().catalog()::worker).flatMap(WorkerProfile::drainDeadline);
    }

    /**
     * The timeout runs only while this manager sees that the job is not ready. During an outage of Fairlead the job may
     * have been ready, or may not have been started at all.
     */
    private Optional<Instant> readiness() {
        Conditions conditions = workload().conditions();
        if (!job.kind().reportsReadiness()
                || !attempt.hasPods()
                || conditions.isTrue(HubWorkload.PODS_READY)
                || attempt.live(job).filter(live -> !job.kind().isReady(live)).isEmpty()) {
            return Optional.empty();
        }
        boolean recovering = conditions.has(HubWorkload.PODS_READY);
        Instant since = Collections.max(List.of(
                conditions.since(recovering ? HubWorkload.PODS_READY : HubWorkload.ADMITTED),
                Objects.requireNonNullElse(
                        attempt.input().observations().visibleSince(),
                        attempt.input().now())));
        return policy().flatMap(policy -> {
            Optional<Instant> start = policy.onlyIfStuck()
                    ? stuck().map(stuck -> Collections.max(List.of(since, stuck.since())))
                    : Optional.of(since);
            Optional<Duration> timeout = recovering ? policy.recoveryTimeout() : Optional.of(policy.timeout());
            return start.flatMap(time -> timeout.map(time::plus));
        });
    }

    private Step timeOut(QueueingPolicy.PodsReady policy) {
        int timeouts = workload().podsReadyTimeouts() + 1;
        if (timeouts > policy.retries().orElse(Integer.MAX_VALUE)) {
            String text = "The job's pods did not all become ready in time, in %d attempts.".formatted(timeouts);
            return attempt.status().markForDeactivation(new Problem("RequeuingLimitExceeded", text));
        }
        String text = "%s for %d minutes. See the job's events and its PodFailed condition for the cause.";
        Problem why = Eviction.Reason.PODS_READY_TIMEOUT.because(stuck().filter(stuck -> policy.onlyIfStuck())
                .map(stuck -> text.formatted(stuck.what(), policy.timeout().toMinutes()))
                .orElse("The job's pods did not all become ready within the timeout of waitForPodsReady."));
        return attempt.status()
                .podsReadyTimeouts(timeouts)
                .evict(why, policy.backoff().after(timeouts))
                .withEvent(attempt.evictionEvent(job, why));
    }

    private Optional<UnreadyPods.Stuck> stuck() {
        return attempt.input().observations().unreadyPods().longest();
    }

    private Optional<QueueingPolicy.PodsReady> policy() {
        return attempt.input().catalog().policy().podsReady();
    }

    private HubWorkload workload() {
        return attempt.workload();
    }
}
