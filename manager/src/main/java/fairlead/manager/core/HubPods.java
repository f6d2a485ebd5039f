package fairlead.manager.core;

import fairlead.api.Names;
import fairlead.api.kube.Change;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.PodHealth;
import fairlead.manager.lifecycle.HubWorkload;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The unfinished pods of jobs that run on the hub itself. */
final class HubPods {
    private record Pod(String workloadUid, boolean deleting, boolean well) {}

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

    Set<String> of(String workloadUid) {
        return Collections.unmodifiableSet(
                byWorkload.getOrDefault(workloadUid, Map.of()).keySet());
    }

    /** Null unless the workload is admitted to run on the hub. */
    @Nullable
    PodHealth healthOf(@Nullable HubWorkload workload) {
        if (workload == null
                || workload.admission() == null
                || !workload.admission().isOnHub()) {
            return null;
        }
        return PodHealth.of(byWorkload.getOrDefault(workload.meta().uid(), Map.of()).entrySet().stream()
                .filter(pod -> !pod.getValue().deleting())
                .collect(Collectors.toMap(
                        Map.Entry::getKey, pod -> pod.getValue().well())));
    }

    private static @Nullable Pod parse(JsonNode pod) {
        Meta meta = Meta.of(pod);
        String workloadUid = meta.labels().get(Names.WORKLOAD_UID_LABEL);
        return workloadUid == null ? null : new Pod(workloadUid, meta.deleting(), PodHealth.isWell(pod));
    }
}
