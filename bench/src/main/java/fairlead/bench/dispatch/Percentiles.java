package fairlead.bench.dispatch;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Durations, and their percentiles by nearest rank. */
record Percentiles(List<Duration> sorted) {
    static Percentiles of(Stream<Duration> durations) {
        return new Percentiles(durations.sorted().toList());
    }

    double millisAt(int percent) {
        int rank = (percent * sorted.size() + 99) / 100;
        return sorted.get(Math.max(rank, 1) - 1).toNanos() / 1e6;
    }
}
