package fairlead.bench.replay;

import fairlead.bench.dispatch.Percentiles;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All that happened in one replay, and the figures that follow from it. Every job of the trace has run to its end. */
record Outcome(Trace trace, int gpus, List<Attempt> attempts, List<Estimate> estimates, List<Idle> idle) {
    /**
     * One wait of a job, and the run that followed.
     *
     * @param stopped when it ended, or was told to stop
     * @param lost present if it was evicted: the work since its last checkpoint
     */
    record Attempt(TraceJob job, Instant queued, Instant started, Instant stopped, Optional<Duration> lost) {}

    /** When an estimate is given: to a job that has just been submitted and must wait, or to all that wait at some moment. */
    enum Occasion {
        SUBMISSION,
        SURVEY
    }

    /** What a waiting job was told, and when it really started. */
    record Estimate(Occasion occasion, Instant queued, Instant asked, Optional<Instant> expected, Instant started) {
        /** Long waits pile up in a queue. Among the jobs that have just joined it, every wait has about the same weight. */
        boolean isForNewcomer() {
            return isOfSurvey() && Duration.between(queued, asked).compareTo(Duration.ofHours(1)) <= 0;
        }

        boolean isOfSurvey() {
            return occasion == Occasion.SURVEY;
        }

        boolean isAtSubmission() {
            return occasion == Occasion.SUBMISSION;
        }

        Duration waitToCome() {
            return Duration.between(asked, started);
        }

        /** As a part of the wait that was still to come. To give no estimate is worse than any error. */
        double error() {
            return expected.map(time -> hours(Duration.between(time, started).abs()) / hours(waitToCome()))
                    .orElse(Double.POSITIVE_INFINITY);
        }
    }

    /** The free GPUs at one moment: on nodes that are held for a waiting job, and on the others. */
    record Idle(long held, long other) {}

    double percentBusy() {
        return percentOfFleet(attempts.stream()
                .mapToDouble(attempt -> measuredGpuHours(attempt.job(), attempt.started(), attempt.stopped()))
                .sum());
    }

    double percentBusyWithWorkThatIsKept() {
        return percentBusy() - percentOfFleet(gpuHoursLost());
    }

    double percentIdleOnHeldNodes() {
        return 100 * idle.stream().mapToLong(Idle::held).average().orElse(0) / gpus;
    }

    double percentIdleOnOtherNodes() {
        return 100 * idle.stream().mapToLong(Idle::other).average().orElse(0) / gpus;
    }

    long evictions() {
        return evicted().filter(attempt -> trace.measures(attempt.stopped())).count();
    }

    long mostEvictionsOfOneJob() {
        return evicted().collect(Collectors.groupingBy(Attempt::job, Collectors.counting())).values().stream()
                .max(Comparator.naturalOrder())
                .orElse(0L);
    }

    double gpuHoursLost() {
        return evicted()
                .mapToDouble(attempt -> measuredGpuHours(
                        attempt.job(), attempt.stopped().minus(attempt.lost().orElseThrow()), attempt.stopped()))
                .sum();
    }

    /**
     * Of the jobs of these sizes that were submitted in the measured time, or NaN if there are none. A job's waits
     * after evictions count too, and so does what it waited after the measured time.
     */
    double hoursWaited(IntPredicate gpusOfJob, int percentile) {
        return percentile(
                attempts.stream()
                        .filter(attempt -> trace.measures(attempt.job().submitted())
                                && gpusOfJob.test(attempt.job().gpus()))
                        .collect(Collectors.groupingBy(
                                Attempt::job,
                                Collectors.summingDouble(
                                        attempt -> hours(Duration.between(attempt.queued(), attempt.started())))))
                        .values()
                        .stream(),
                percentile);
    }

    double percentEstimated() {
        return 100.0 * count(each -> each.isOfSurvey() && each.expected().isPresent()) / count(Estimate::isOfSurvey);
    }

    long count(Predicate<Estimate> which) {
        return estimates.stream().filter(which).count();
    }

    double percentError(Predicate<Estimate> which, int percentile) {
        return 100 * percentile(estimates.stream().filter(which).map(Estimate::error), percentile);
    }

    private Stream<Attempt> evicted() {
        return attempts.stream().filter(attempt -> attempt.lost().isPresent());
    }

    private double measuredGpuHours(TraceJob job, Instant from, Instant until) {
        Duration overlap = Duration.between(
                Collections.max(List.of(from, trace.from())), Collections.min(List.of(until, trace.until())));
        return Math.max(0, job.gpuHours(overlap));
    }

    private double percentOfFleet(double gpuHours) {
        return 100 * gpuHours / (gpus * hours(Duration.between(trace.from(), trace.until())));
    }

    private static double percentile(Stream<Double> values, int percent) {
        List<Double> sorted = values.sorted().toList();
        return sorted.isEmpty() ? Double.NaN : Percentiles.at(percent, sorted);
    }

    private static double hours(Duration time) {
        return time.toMillis() / 3.6e6;
    }
}
