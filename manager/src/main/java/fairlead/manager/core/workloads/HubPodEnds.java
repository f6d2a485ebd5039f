package fairlead.manager.core.workloads;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.faults.PodEnd;
import fairlead.api.kube.Change;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.limits.Thresholds;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/** The latest pods of hub-local jobs that have failed, or were lost with their nodes. They are kept, since a drained pod soon goes. */
final class HubPodEnds {
    private record Key(Attempt attempt, String podUid) {}

    private final Map<Attempt, Map<String, PodEnd>> byAttempt = new HashMap<>();
    private final Deque<Key> oldestFirst = new ArrayDeque<>();

    /**
     * Takes changes from both the watch of unfinished pods and that of failed ones, of which either may lag. Returns the
     * UID of the Workload that the change bears on, if any.
     */
    Optional<String> apply(Change change) {
        if (!(change instanceof Change.Stored stored)) {
            return Optional.empty();
        }
        return PodEnd.of(stored.object())
                .filter(end -> end.disruption() != null || !end.deleted())
                .map(end -> add(attemptOf(stored.object()), end).workloadUid());
    }

    /** Empty unless the current attempt has lost a pod with its node. */
    List<PodEnd> of(HubWorkload workload) {
        Map<String, PodEnd> ends = byAttempt.getOrDefault(workload.attempt(), Map.of());
        return ends.values().stream().anyMatch(end -> end.disruption() != null)
                ? List.copyOf(ends.values())
                : List.of();
    }

    private Attempt add(Attempt attempt, PodEnd end) {
        Map<String, PodEnd> ends = byAttempt.computeIfAbsent(attempt, first -> new TreeMap<>());
        if (!ends.containsKey(end.uid())) {
            oldestFirst.add(new Key(attempt, end.uid()));
        }
        ends.merge(end.uid(), end, (known, later) -> known.terminal() ? known : later);
        if (oldestFirst.size() > Thresholds.MAX_HUB_POD_ENDS) {
            Key oldest = oldestFirst.remove();
            byAttempt.computeIfPresent(
                    oldest.attempt(), (same, own) -> own.remove(oldest.podUid()) != null && own.isEmpty() ? null : own);
        }
        return attempt;
    }

    /** A pod that Kueue started has no number, and belongs to a first attempt. */
    private static Attempt attemptOf(JsonNode pod) {
        String number = Json.text(pod.at("/metadata/labels").path(Names.ATTEMPT_LABEL));
        return new Attempt(HubPods.workloadUidIn(pod), number.matches("[0-9]{1,9}") ? Integer.parseInt(number) : 1);
    }
}
