package fairlead.bench.dispatch;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * When each job of the placement benchmark ran, counted from the first submission. A GPU is busy while the whole of its
 * gang runs, in the attempt that finishes.
 *
 * @param gpus those that the queue may use
 * @param end when the last job ended, or the run was given up
 */
record Timeline(int gpus, List<PlacementJobs.Gang> jobs, Map<String, Duration> starts, Duration end) {
    int unfinished() {
        return jobs.size() - starts.size();
    }

    double percentBusy() {
        return percentBusy(Duration.ZERO, end);
    }

    /**
     * GPU utilization from the first start to the last start of a one-GPU job. Until then, a waiting job would have
     * fitted any idle GPU.
     */
    double percentBusyWhileJobsFit() {
        Duration first = starts.values().stream().min(Comparator.naturalOrder()).orElse(Duration.ZERO);
        return percentBusy(
                first,
                waits(job -> job.gpus() == 1).max(Comparator.naturalOrder()).orElse(end));
    }

    /** A job that never finished counts as waiting until the end of the run. */
    Stream<Duration> waits(Predicate<PlacementJobs.Gang> which) {
        return jobs.stream().filter(which).map(job -> starts.getOrDefault(job.name(), end));
    }

    private double percentBusy(Duration from, Duration to) {
        long gpuMillis = 0;
        for (PlacementJobs.Gang job : jobs) {
            long start = starts.getOrDefault(job.name(), end).toMillis();
            long overlap = Math.min(start + job.length().toMillis(), to.toMillis()) - Math.max(start, from.toMillis());
            gpuMillis += job.gpus() * Math.max(0, overlap);
        }
        return 100.0 * gpuMillis / (gpus * to.minus(from).toMillis());
    }
}
