package fairlead.manager.core.workloads;

import fairlead.api.Json;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.pods.PodGroupKind;
import fairlead.api.kinds.pods.PodNames;
import fairlead.api.kinds.pods.ReplicatedKind;
import fairlead.api.kube.Change;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.MemberPod;
import fairlead.manager.lifecycle.pods.PodGroups;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The queued pods on the hub that are parts of a job: the members of groups, and the pods of StatefulSets and
 * LeaderWorkerSets. A pod that is queued by itself is a job like any other, and is not kept here.
 */
final class GatedPods {
    /** A job that has such pods. */
    record Parent(JobKind kind, ObjectKey key) {}

    private record Kept(Parent parent, LatestVersion<MemberPod> pod) {}

    private final Map<String, Kept> byUid = new HashMap<>();
    private final Map<Parent, Map<String, Kept>> byParent = new HashMap<>();
    private final Set<Parent> changed = new LinkedHashSet<>();

    private final JsonCompactor compactor;

    GatedPods(JsonCompactor compactor) {
        this.compactor = compactor;
    }

    /** Returns whether the pod is part of a job. */
    boolean takes(Change change) {
        if (change instanceof Change.Stored stored) {
            Optional<Parent> parent = parentOf(stored.object());
            parent.ifPresent(job -> watched(job, stored.object()));
            return parent.isPresent();
        }
        return forget(((Change.Deleted) change).uid());
    }

    /** A StatefulSet or a LeaderWorkerSet with its pods. Any other job stays as it is. */
    HubJob addTo(HubJob job) {
        return job.kind() instanceof ReplicatedKind
                ? job.withPods(of(new Parent(job.kind(), job.meta().key())))
                : job;
    }

    void refresh(WorkloadEntry entry) {
        entry.job.replace(Optional.ofNullable(entry.job()).map(this::addTo).orElse(null));
    }

    /** Empty if the group has no members left. */
    Optional<HubJob> group(Parent parent) {
        return Optional.of(of(parent))
                .filter(pods -> !pods.isEmpty())
                .flatMap(pods -> PodGroups.assemble(parent.key(), pods));
    }

    private static Optional<Parent> parentOf(JsonNode pod) {
        Meta meta = Meta.of(pod);
        return ReplicatedKind.ofPod(pod)
                .map(kind -> new Parent(kind, kind.jobOf(pod)))
                .or(() -> PodNames.groupOf(meta)
                        .map(name -> new Parent(
                                PodGroupKind.GROUP, new ObjectKey(meta.key().namespace(), name))));
    }

    private void watched(Parent parent, ObjectNode pod) {
        String uid = Json.text(pod.at("/metadata/uid"));
        if (byUid.get(uid) != null && !byUid.get(uid).parent().equals(parent)) {
            forget(uid);
        }
        Kept kept = byUid.computeIfAbsent(uid, first -> new Kept(parent, new LatestVersion<>(MemberPod::meta)));
        byParent.computeIfAbsent(parent, first -> new HashMap<>()).put(uid, kept);
        kept.pod().watched(parse(parent, pod));
        changed.add(parent);
    }

    /** Takes in the answer to a write, so that the next write need not wait for the watch. */
    void written(ObjectNode pod) {
        Optional.ofNullable(byUid.get(Json.text(pod.at("/metadata/uid")))).ifPresent(kept -> {
            kept.pod().written(pod, answer -> parse(kept.parent(), answer), false);
            changed.add(kept.parent());
        });
    }

    private boolean forget(String uid) {
        Kept kept = byUid.remove(uid);
        if (kept != null) {
            byParent.computeIfPresent(
                    kept.parent(), (same, pods) -> pods.remove(uid) != null && pods.isEmpty() ? null : pods);
            changed.add(kept.parent());
        }
        return kept != null;
    }

    private List<MemberPod> of(Parent parent) {
        return byParent.getOrDefault(parent, Map.of()).values().stream()
                .flatMap(kept -> Stream.ofNullable(kept.pod().get()))
                .sorted(MemberPod.OLDEST_FIRST)
                .toList();
    }

    /** The jobs whose pods have changed since the last call. A burst of changes costs a large job only one pass. */
    List<Parent> takeChanged() {
        List<Parent> parents = List.copyOf(changed);
        changed.clear();
        return parents;
    }

    private MemberPod parse(Parent parent, ObjectNode stored) {
        ObjectNode pod = compactor.compact(stored);
        return parent.kind() instanceof PodGroupKind ? MemberPod.inGroup(pod) : MemberPod.of(pod);
    }
}
