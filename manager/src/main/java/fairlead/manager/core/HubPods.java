package fairlead.manager.core;

import fairlead.api.Names;
import fairlead.api.kube.Change;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** The unfinished pods of jobs that run on the hub itself. */
final class HubPods {
    private final Map<ObjectKey, String> workloadByPod = new HashMap<>();
    private final Map<String, Set<String>> podsByWorkload = new HashMap<>();

    /** Returns the UID of the Workload whose pods have changed, if any. */
    Optional<String> apply(Change change) {
        String before = workloadByPod.remove(change.key());
        if (before != null) {
            podsByWorkload.computeIfPresent(
                    before, (uid, pods) -> pods.remove(change.key().name()) && pods.isEmpty() ? null : pods);
        }
        String after = change instanceof Change.Stored stored
                ? Meta.of(stored.object()).labels().get(Names.WORKLOAD_UID_LABEL)
                : null;
        if (after != null) {
            workloadByPod.put(change.key(), after);
            podsByWorkload
                    .computeIfAbsent(after, uid -> new TreeSet<>())
                    .add(change.key().name());
        }
        return Objects.equals(before, after) ? Optional.empty() : Optional.ofNullable(before == null ? after : before);
    }

    Set<String> of(String workloadUid) {
        return Collections.unmodifiableSet(podsByWorkload.getOrDefault(workloadUid, Set.of()));
    }
}
