package fairlead.manager.core.workloads;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Change;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.PodHealth;
import fairlead.manager.lifecycle.ReconcileInput.HubPod;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.scheduler.quota.Destination;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The unfinished pods of jobs that run on the hub itself. */
final class HubPods {
    private final Map<ObjectKey, HubPod> pods = new HashMap<>();
    private final Map<String, Map<ObjectKey, HubPod>> byWorkload = new HashMap<>();

    /** Returns the UID of the Workload whose pods have changed, if any. */
    Optional<String> apply(Change change) {
        ObjectKey key = change.key();
        HubPod before = pods.remove(key);
        if (before != null) {
            byWorkload.computeIfPresent(
                    before.workloadUid(), (uid, own) -> own.remove(key) != null && own.isEmpty() ? null : own);
        }
        HubPod after = change instanceof Change.Stored stored ? parse(stored.object()) : null;
        if (after != null) {
            pods.put(key, after);
            byWorkload
                    .computeIfAbsent(after.workloadUid(), uid -> new TreeMap<>())
                    .put(key, after);
        }
        return Objects.equals(before, after)
                ? Optional.empty()
                : Optional.ofNullable(before == null ? after : before).map(HubPod::workloadUid);
    }

    Optional<String> workloadUidOf(ObjectKey pod) {
        return Optional.ofNullable(pods.get(pod)).map(HubPod::workloadUid);
    }

    List<HubPod> of(HubWorkload workload) {
        return List.copyOf(byWorkload
                .getOrDefault(workload.attempt().workloadUid(), Map.of())
                .values());
    }

    /** Null unless the workload is admitted to run on the hub. */
    @Nullable
    PodHealth healthOf(@Nullable HubWorkload workload) {
        if (workload == null || !(workload.destination() instanceof Destination.Hub)) {
            return null;
        }
        return HubPod.healthOf(of(workload));
    }

    static String workloadUidIn(JsonNode pod) {
        return Attempt.inheritedBy(ObjectKey.of(pod).namespace(), pod.path("metadata"))
                .map(Attempt::workloadUid)
                .orElseGet(() -> Json.text(pod.at("/metadata/labels").path(Names.WORKLOAD_UID_LABEL)));
    }

    private static HubPod parse(JsonNode pod) {
        Meta meta = Meta.of(pod);
        return new HubPod(
                workloadUidIn(pod),
                meta.name(),
                Attempt.podSetOf(meta.labels()),
                Json.text(pod.at("/spec/nodeName")),
                meta.deleting(),
                PodHealth.isWell(pod),
                PodHealth.runs(pod));
    }
}
