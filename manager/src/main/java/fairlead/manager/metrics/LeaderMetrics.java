package fairlead.manager.metrics;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.core.status.MetricsSnapshot;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The metrics of queues and clusters. Only the leader has them, so a standby shows nothing stale. Not thread-safe. */
public final class LeaderMetrics {
    private final SeriesRegistry series;

    public LeaderMetrics(MeterRegistry registry) {
        series = new SeriesRegistry(registry);
    }

    /** Counts the effects of one turn of the core. */
    public void count(List<Effect> effects) {
        for (Effect effect : effects) {
            if (effect instanceof Effect.Passed passed) {
                new Counters(series).passed(passed.milestone());
            } else if (effect instanceof Effect.Scheduled scheduled) {
                new Counters(series).scheduled(scheduled.admitted(), scheduled.took());
            }
        }
    }

    /** Sets the gauges, and drops the series of queues and clusters that are gone. */
    public void publish(MetricsSnapshot snapshot) {
        new Gauges(series, snapshot).set();
        Set<String> queues = snapshot.clusterQueues().stream()
                .map(MetricsSnapshot.Queue::clusterQueue)
                .collect(Collectors.toSet());
        Set<ObjectKey> localQueues =
                snapshot.localQueues().stream().map(MetricsSnapshot.Queue::key).collect(Collectors.toSet());
        Set<String> clusters = new HashSet<>(Set.of(Counters.HUB));
        snapshot.clusters().forEach(cluster -> clusters.add(cluster.name()));
        series.sweep(id -> isMissing(id.getTag(Counters.QUEUE), queues)
                || isMissing(id.getTag(Counters.PREEMPTING_QUEUE), queues)
                || isMissing(id.getTag(Counters.CLUSTER), clusters)
                || isMissing(localQueue(id), localQueues));
    }

    /** Drops the gauges, for a leader that cannot see the hub. The counters stay true, and are kept. */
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
