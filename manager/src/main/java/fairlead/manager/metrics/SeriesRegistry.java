package fairlead.manager.metrics;

import fairlead.manager.limits.Thresholds;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The series whose labels name objects, which come and go. Each series is registered at its first use, and their
 * number is bounded. Takes one call at a time.
 */
final class SeriesRegistry {
    private record Key(String name, Tags tags) {}

    private static final class Cell {
        /** How many series the meter brings. */
        final int width;

        final Meter meter;
        volatile double value;
        long setInRound;
        boolean wasGoneAtLastSweep;

        Cell(int width, Function<Cell, Meter> register) {
            this.width = width;
            this.meter = register.apply(this);
        }
    }

    private final MeterRegistry registry;
    private final Map<Key, Cell> cells = new HashMap<>();
    private final Map<String, Integer> sizes = new HashMap<>();
    private long round;

    SeriesRegistry(MeterRegistry registry) {
        this.registry = registry;
    }

    /** A gauge lasts only while it is set again before each {@link #sweep}. */
    void gauge(String name, String help, Tags tags, double value) {
        // Micrometer takes only this spelling for an info metric, and drops the suffix from the other.
        Function<Cell, Meter> register = cell -> Gauge.builder(name.replaceFirst("_info$", ".info"), () -> cell.value)
                .description(help)
                .tags(withRole(name, tags))
                .register(registry);
        cell(name, tags, 1, register).ifPresent(cell -> {
            cell.value = value;
            cell.setInRound = round;
        });
    }

    void count(String name, String help, Tags tags) {
        Function<Cell, Meter> register = cell -> Counter.builder(name)
                .description(help)
                .tags(withRole(name, tags))
                .register(registry);
        cell(name, tags, 1, register).ifPresent(cell -> ((Counter) cell.meter).increment());
    }

    /** Sets a counter that is added up elsewhere. */
    void total(String name, String help, Tags tags, double value) {
        Function<Cell, Meter> register = cell -> FunctionCounter.builder(name, cell, counted -> counted.value)
                .description(help)
                .tags(withRole(name, tags))
                .register(registry);
        cell(name, tags, 1, register).ifPresent(cell -> cell.value = value);
    }

    /** {@code buckets} are in seconds. */
    void observe(String name, String help, List<Double> buckets, Tags tags, Duration time) {
        Function<Cell, Meter> register = cell -> DistributionSummary.builder(name)
                .description(help)
                .serviceLevelObjectives(
                        buckets.stream().mapToDouble(bound -> bound).toArray())
                .tags(withRole(name, tags))
                .register(registry);
        // Besides its buckets, a histogram has +Inf, a sum, a count and a maximum.
        cell(name, tags, buckets.size() + 4, register)
                .ifPresent(cell -> ((DistributionSummary) cell.meter).record(time.getSeconds() + time.getNano() / 1e9));
    }

    /** Counters and histograms go only at their second sweep, since their object may be newer than the first snapshot. */
    void sweep(Predicate<Meter.Id> isOfSomethingGone) {
        cells.entrySet().removeIf(entry -> {
            Cell cell = entry.getValue();
            boolean isGone = !(cell.meter instanceof Gauge) && isOfSomethingGone.test(cell.meter.getId());
            boolean goes = cell.meter instanceof Gauge ? cell.setInRound != round : isGone && cell.wasGoneAtLastSweep;
            cell.wasGoneAtLastSweep = isGone;
            if (goes) {
                registry.remove(cell.meter);
                sizes.merge(entry.getKey().name(), -cell.width, Integer::sum);
            }
            return goes;
        });
        round++;
    }

    private Optional<Cell> cell(String name, Tags tags, int width, Function<Cell, Meter> register) {
        return Optional.ofNullable(cells.computeIfAbsent(new Key(name, tags), first -> {
            if (sizes.getOrDefault(name, 0) + width > Thresholds.MAX_SERIES_PER_METRIC) {
                registry.counter("fairlead.metrics.dropped", "metric", name).increment();
                return null;
            }
            sizes.merge(name, width, Integer::sum);
            return new Cell(width, register);
        }));
    }

    /** Kueue's metrics carry the replica's role. In Fairlead only the leader has them. */
    private static Tags withRole(String name, Tags tags) {
        return name.startsWith("fairlead_") ? tags : tags.and("replica_role", "leader");
    }
}
