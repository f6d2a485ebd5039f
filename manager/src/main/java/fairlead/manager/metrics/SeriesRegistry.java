package fairlead.manager.metrics;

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
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The series whose labels name objects, which come and go. Their number is bounded. Safe from any thread. */
final class SeriesRegistry {
    static final int MAX_PER_METRIC = 20_000;

    private record Key(String metric, List<String> values) {}

    private static final class Cell {
        final Metric metric;
        final Meter meter;
        volatile double value;
        long setInRound;
        /** Whether the last sweep found its object gone. */
        boolean doomed;

        Cell(Metric metric, Tags tags, MeterRegistry registry) {
            this.metric = metric;
            // Micrometer takes only this spelling for an info metric, and drops the suffix from the other.
            String name = metric.name().replaceFirst("_info$", ".info");
            this.meter = switch (metric.type()) {
                case GAUGE ->
                    Gauge.builder(name, this, cell -> cell.value)
                            .description(metric.help())
                            .tags(tags)
                            .register(registry);
                case COUNTER ->
                    FunctionCounter.builder(name, this, cell -> cell.value)
                            .description(metric.help())
                            .tags(tags)
                            .register(registry);
                case HISTOGRAM ->
                    DistributionSummary.builder(name)
                            .description(metric.help())
                            .serviceLevelObjectives(metric.buckets().stream()
                                    .mapToDouble(Double::doubleValue)
                                    .toArray())
                            .tags(tags)
                            .register(registry);
            };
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
    synchronized void set(Metric metric, double value, String... labels) {
        Cell cell = cell(metric, labels);
        if (cell != null) {
            cell.value = value;
            cell.setInRound = round;
        }
    }

    synchronized void count(Metric metric, String... labels) {
        Cell cell = cell(metric, labels);
        if (cell != null) {
            cell.value += 1;
        }
    }

    synchronized void observe(Metric metric, Duration time, String... labels) {
        Cell cell = cell(metric, labels);
        if (cell != null && cell.meter instanceof DistributionSummary histogram) {
            histogram.record(time.getSeconds() + time.getNano() / 1e9);
        }
    }

    /** Counts go only at their second sweep, since their object may be newer than what the first one knows. */
    synchronized void sweep(Predicate<Meter.Id> isOfSomethingGone) {
        cells.values().removeIf(cell -> {
            boolean wasDoomed = cell.doomed;
            boolean isGauge = cell.metric.type() == Metric.Type.GAUGE;
            cell.doomed = !isGauge && isOfSomethingGone.test(cell.meter.getId());
            boolean goes = isGauge ? cell.setInRound != round : wasDoomed && cell.doomed;
            if (goes) {
                registry.remove(cell.meter);
                sizes.merge(cell.metric.name(), -cell.metric.width(), Integer::sum);
            }
            return goes;
        });
        round++;
    }

    private @Nullable Cell cell(Metric metric, String... values) {
        Key key = new Key(metric.name(), List.of(values));
        Cell cell = cells.get(key);
        if (cell != null) {
            return cell;
        }
        if (sizes.getOrDefault(metric.name(), 0) + metric.width() > MAX_PER_METRIC) {
            registry.counter("fairlead.metrics.dropped", "metric", metric.name())
                    .increment();
            return null;
        }
        // Only a leader has any of these.
        Tags tags = metric.isKueues() ? Tags.of("replica_role", "leader") : Tags.empty();
        for (int i = 0; i < values.length; i++) {
            tags = tags.and(metric.labels().get(i), values[i]);
        }
        cell = new Cell(metric, tags, registry);
        cells.put(key, cell);
        sizes.merge(metric.name(), metric.width(), Integer::sum);
        return cell;
    }
}
