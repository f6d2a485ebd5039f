package fairlead.manager.core.workloads;

import fairlead.api.Names;
import fairlead.api.kube.Change;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.PodHealth;
import fairlead.manager.lifecycle.model.HubPod;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.scheduler.quota.Destination;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The unfinished pods of jobs that run on the hub itself. */
final class HubPods {
    private record Pod(String workloadUid, HubPod facts) {}

    private final Map<ObjectKey, Pod> pods = new HashMap<>();
    private final Map<String, Map<String, Pod>> byWorkload = new HashMap<>();

    /** Returns the UID of the Workload whose pods have changed, if any. */
    Optional<String> apply(Change change) {
        String name = change.key().name();
        Pod before = pods.remove(change.key());
        if (before != null) {
            byWorkload.computeIfPresent(
                    before.workloadUid(), (uid, own) -> own.remove(name) != null && own.isEmpty() ? null : own);
        }
        Pod after = change instanceof Change.Stored stored ? parse(stored.object()) : null;
        if (after != null) {
            pods.put(change.key(), after);
            byWorkload
                    .computeIfAbsent(after.workloadUid(), uid -> new TreeMap<>())
                    .put(name, after);
        }
        return Objects.equals(before, after)
                ? Optional.empty()
                : Optional.ofNullable(before == null ? after : before).map(Pod::workloadUid);
    }

    List<HubPod> of(String workloadUid) {
        return byWorkload.getOrDefault(workloadUid, Map.of()).values().stream()
                .map(Pod::facts)
                .toList();
    }

    /** Null unless the workload is admitted to run on the hub. */
    @Nullable
    PodHealth healthOf(@Nullable HubWorkload workload) {
        if (workload == null || !(workload.destination() instanceof Destination.Hub)) {
            return null;
        }
        return PodHealth.of(of(workload.attempt().workloadUid()).stream()
                .filter(pod -> !pod.deleting())
                .collect(Collectors.toMap(HubPod::name, HubPod::well)));
    }

    private static @Nullable Pod parse(JsonNode pod) {
        Meta meta = Meta.of(pod);
        String workloadUid = meta.labels().get(Names.WORKLOAD_UID_LABEL);
        return workloadUid == null ? null : new Pod(workloadUid, HubPod.of(pod));
    }
}
