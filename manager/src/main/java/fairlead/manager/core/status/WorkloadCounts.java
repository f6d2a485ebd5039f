package fairlead.manager.core.status;

import fairlead.api.kube.ObjectKey;
import fairlead.api.resources.Resources;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.Usage;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How many workloads wait and run in each queue, and the quota they use. It follows each workload's changes. */
public final class WorkloadCounts {
    /** What one unfinished workload is counted as. */
    private record Counted(HubWorkload workload, String clusterQueue) {}

    /** Those that reserve include the admitted. */
    static final class QueueCounts {
        private final Map<String, Integer> pendingByReason = new HashMap<>();
        private final NavigableMap<Instant, Integer> pendingSince = new TreeMap<>();
        private final ExactSums<String> asked = new ExactSums<>();
        private final ExactSums<FlavorResource> reserved = new ExactSums<>();
        private final ExactSums<FlavorResource> used = new ExactSums<>();
        private int pending;
        private int reserving;
        private int admitted;

        int pending() {
            return pending;
        }

        int reserving() {
            return reserving;
        }

        int admitted() {
            return admitted;
        }

        Usage reserved() {
            return new Usage(reserved.toMap());
        }

        Usage used() {
            return new Usage(used.toMap());
        }

        /** What those that are pending request. */
        Resources asked() {
            return new Resources(asked.toMap());
        }

        Map<String, Integer> pendingByReason() {
            return Map.copyOf(pendingByReason);
        }

        Duration longestWait(Instant now) {
            return pendingSince.isEmpty() || now.isBefore(pendingSince.firstKey())
                    ? Duration.ZERO
                    : Duration.between(pendingSince.firstKey(), now);
        }
    }

    private final Map<ObjectKey, Counted> byWorkload = new HashMap<>();
    private final Map<ObjectKey, QueueCounts> byQueue = new HashMap<>();
    private final Map<String, Integer> byCluster = new HashMap<>();
    private final Map<ObjectKey, String> clusterByOverdueStop = new HashMap<>();
    private int pending;
    private int reserving;

    public void update(ObjectKey key, @Nullable HubWorkload workload, QueueCatalog catalog) {
        if (workload != null && workload.isStopOverdue()) {
            clusterByOverdueStop.put(key, workload.cluster());
        } else {
            clusterByOverdueStop.remove(key);
        }
        Counted before = byWorkload.remove(key);
        Counted after = workload == null || workload.isFinished()
                ? null
                : new Counted(
                        workload,
                        workload.admission() == null
                                ? catalog.clusterQueueOf(workload.localQueue())
                                : workload.admission().clusterQueue());
        if (after != null) {
            byWorkload.put(key, after);
        }
        if (before != null
                && after != null
                && before.clusterQueue().equals(after.clusterQueue())
                && before.workload()
                        .meta()
                        .resourceVersion()
                        .equals(after.workload().meta().resourceVersion())) {
            return;
        }
        if (before != null) {
            count(before, -1);
        }
        if (after != null) {
            count(after, 1);
        }
    }

    /** Of a LocalQueue or, for a key without a namespace, of a ClusterQueue. */
    QueueCounts of(ObjectKey queue) {
        return Objects.requireNonNullElseGet(byQueue.get(queue), QueueCounts::new);
    }

    /** The clusters that unfinished workloads are assigned to. The hub is the empty name. */
    Set<String> clustersInUse() {
        return byCluster.keySet();
    }

    /** By cluster, and of finished workloads too. The hub is the empty name. */
    Map<String, Integer> overdueStops() {
        Map<String, Integer> counts = new HashMap<>();
        clusterByOverdueStop.values().forEach(cluster -> change(counts, cluster, 1));
        return counts;
    }

    int unfinishedOn(String cluster) {
        return byCluster.getOrDefault(cluster, 0);
    }

    public int pending() {
        return pending;
    }

    public int reserving() {
        return reserving;
    }

    private void count(Counted counted, int sign) {
        HubWorkload workload = counted.workload();
        Admission held = workload.held().orElse(null);
        if (held != null) {
            reserving += sign;
            change(byCluster, workload.cluster(), sign);
            Map<FlavorResource, Long> usage = held.usage().amounts();
            inItsQueues(counted, tally -> {
                tally.reserving += sign;
                tally.reserved.add(usage, sign);
                if (!held.awaitsChecks()) {
                    tally.admitted += sign;
                    tally.used.add(usage, sign);
                }
            });
        } else if (workload.isActive()) {
            pending += sign;
            Instant since = workload.queuedAt();
            inItsQueues(counted, tally -> {
                tally.pending += sign;
                change(tally.pendingByReason, workload.whyPending(), sign);
                change(tally.pendingSince, since, sign);
                workload.podSets()
                        .forEach(podSet ->
                                tally.asked.add(podSet.shape().requests().amounts(), (long) sign * podSet.count()));
            });
        }
    }

    private void inItsQueues(Counted counted, Consumer<QueueCounts> change) {
        for (ObjectKey queue : List.of(counted.workload().localQueue(), ObjectKey.cluster(counted.clusterQueue()))) {
            QueueCounts tally = byQueue.computeIfAbsent(queue, first -> new QueueCounts());
            change.accept(tally);
            if (tally.pending == 0 && tally.reserving == 0) {
                byQueue.remove(queue);
            }
        }
    }

    private static <K> void change(Map<K, Integer> counts, K key, int sign) {
        counts.merge(key, sign, (before, more) -> before + more == 0 ? null : before + more);
    }
}
