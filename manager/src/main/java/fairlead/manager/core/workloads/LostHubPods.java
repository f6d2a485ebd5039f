package fairlead.manager.core.workloads;

import fairlead.api.faults.PodEnd;
import fairlead.api.kube.Change;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.limits.Thresholds;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The latest pods that hub-local jobs have lost with their nodes. A drained pod has gone by the time its job fails. */
final class LostHubPods {
    private record Key(String workloadUid, String podUid) {}

    private final Map<String, Map<String, PodEnd>> byWorkload = new HashMap<>();
    private final Deque<Key> oldestFirst = new ArrayDeque<>();

    /** Takes changes from both the watch of unfinished pods and that of failed ones, of which either may lag. */
    void apply(Change change) {
        if (change instanceof Change.Stored stored) {
            PodEnd.of(stored.object())
                    .filter(end -> end.disruption() != null)
                    .ifPresent(end -> add(HubPods.workloadUidIn(stored.object()), end));
        }
    }

    List<PodEnd> of(HubWorkload workload) {
        return List.copyOf(byWorkload
                .getOrDefault(workload.attempt().workloadUid(), Map.of())
                .values());
    }

    private void add(String workloadUid, PodEnd end) {
        Map<String, PodEnd> ends = byWorkload.computeIfAbsent(workloadUid, first -> new TreeMap<>());
        if (!ends.containsKey(end.uid())) {
            oldestFirst.add(new Key(workloadUid, end.uid()));
        }
        ends.merge(end.uid(), end, (known, later) -> known.terminal() ? known : later);
        if (oldestFirst.size() > Thresholds.MAX_LOST_HUB_PODS) {
            Key oldest = oldestFirst.remove();
            byWorkload.computeIfPresent(
                    oldest.workloadUid(),
                    (uid, own) -> own.remove(oldest.podUid()) != null && own.isEmpty() ? null : own);
        }
    }
}
