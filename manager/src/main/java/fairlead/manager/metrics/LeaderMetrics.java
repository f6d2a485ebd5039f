package fairlead.manager.metrics;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.core.status.MetricsSnapshot;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The metrics of queues and clusters. Only a leader makes one, so a standby has no figures to be stale. */
public final class LeaderMetrics {
    /** The core takes a census this often, whether nobody scrapes or many do. */
    public static final Duration PERIOD = Duration.ofSeconds(5);

    private final SeriesRegistry series;

    public LeaderMetrics(MeterRegistry registry) {
        series = new SeriesRegistry(registry);
    }

    /** Takes what the core decided in one go, and how long that took. */
    public void count(List<Effect> effects, Duration took) {
        for (Effect effect : effects) {
            if (effect instanceof Effect.Passed passed) {
                new Counters(series).passed(passed.milestone());
            } else if (effect instanceof Effect.Scheduled scheduled) {
                new Counters(series).scheduled(scheduled.admitted(), took);
            }
        }
    }

    /** Sets the gauges, and drops the series of queues and clusters that are gone. One call at a time. */
    public void publish(MetricsSnapshot census) {
        new Gauges(series).show(census);
        Set<String> queues = census.clusterQueues().stream()
                .map(MetricsSnapshot.ClusterQueue::name)
                .collect(Collectors.toSet());
        Set<ObjectKey> localQueues = census.localQueues().stream()
                .map(MetricsSnapshot.LocalQueue::key)
                .collect(Collectors.toSet());
        Set<String> clusters = new HashSet<>(Set.of(Counters.HUB));
        census.clusters().forEach(cluster -> clusters.add(cluster.name()));
        series.sweep(id -> isMissing(id.getTag("cluster_queue"), queues)
                || isMissing(id.getTag("preempting_cluster_queue"), queues)
                || isMissing(id.getTag("cluster"), clusters)
                || isMissing(localQueue(id), localQueues));
    }

    /** Drops the gauges, for a leader that cannot see the hub. What it has counted stays true. */
    public void dropGauges() {
        series.sweep(id -> false);
    }

    private static @Nullable ObjectKey localQueue(Meter.Id id) {
        String namespace = id.getTag("namespace");
        String name = id.getTag("name");
        return namespace == null || name == null ? null : new ObjectKey(namespace, name);
    }

    private static <T> boolean isMissing(@Nullable T name, Set<T> existing) {
        return name != null && !existing.contains(name);
    }
}
