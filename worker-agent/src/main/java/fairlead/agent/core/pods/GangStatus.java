package fairlead.agent.core.pods;

import fairlead.agent.core.copy.Copy;
import fairlead.api.kinds.copy.Copies;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How far an attempt has come in getting all its pods on nodes, including what pods that are gone had reached. */
final class GangStatus {
    /** The scheduler found no node for a pod of this set, when the set had {@code pods} pods. */
    private record Unschedulable(int pods, String note) {}

    private final Map<String, Integer> live = new HashMap<>();
    private final Map<String, Integer> bound = new HashMap<>();
    private final Map<String, Integer> mostPods = new HashMap<>();
    private final Map<String, Unschedulable> unschedulable = new TreeMap<>();
    private @Nullable Map<String, Integer> needed;
    private boolean everBound;
    private boolean everFullyBound;
    private boolean progressed;

    void copyChanged(Copy copy) {
        needed = copy.kind().podsNeeded(copy.object(), Copies.admittedPods(copy.meta()));
        progressed |= copy.kind().hasProgress(copy.object()) || copy.kind().isReady(copy.object());
        noteIfFullyBound();
    }

    void podChanged(@Nullable PodInfo before, PodInfo pod) {
        if (before != null) {
            count(before, -1);
        }
        String podSet = pod.podSet();

        everBound |= pod.isBound();
        count(pod, 1);
        int pods = live.getOrDefault(podSet, 0);
        mostPods.merge(podSet, pods, Math::max);
        Unschedulable refusal = unschedulable.get(podSet);
        int asked = refusal == null ? pods : Math.max(pods, refusal.pods());
        if (pod.isUnschedulable()) {
            unschedulable.put(podSet, new Unschedulable(asked, pod.whyUnschedulable()));
        } else if (bound.getOrDefault(podSet, 0) >= asked) {
            // A replacement pod has no condition at first but fits no better, so only binding enough pods clears this.
            unschedulable.remove(podSet);
        }
        noteIfFullyBound();
    }

    void podGone(PodInfo pod) {
        count(pod, -1);
        // A pod that ended by itself may never be replaced, so one fewer has to be bound.
        if (pod.isBound() && !pod.deleting()) {
            unschedulable.computeIfPresent(
                    pod.podSet(), (podSet, old) -> new Unschedulable(old.pods() - 1, old.note()));
        }
    }

    /** Whether moving the attempt would throw work away. */
    boolean hasProgressed() {
        return progressed;
    }

    boolean neverRan() {
        return !progressed && !everBound && !everFullyBound;
    }

    /** Why some pods have no node. Empty if the attempt has ever had all its pods on nodes. */
    Optional<String> whyUnschedulable() {
        return progressed || everFullyBound
                ? Optional.empty()
                : unschedulable.values().stream().findFirst().map(Unschedulable::note);
    }

    Map<String, Integer> unbound() {
        Map<String, Integer> unbound = new TreeMap<>();
        needed().forEach((podSet, pods) -> unbound.put(podSet, Math.max(0, pods - bound.getOrDefault(podSet, 0))));
        // A kind may call itself ready while some of its pods still wait for a node.
        live.forEach((podSet, pods) -> {
            int pending = pods - bound.getOrDefault(podSet, 0);
            if (pending > 0) {
                unbound.merge(podSet, pending, Math::max);
            }
        });
        return unbound;
    }

    /** Whether some pod set has never had all the pods that it needs. */
    boolean awaitsPods() {
        return needed().entrySet().stream()
                .anyMatch(podSet -> mostPods.getOrDefault(podSet.getKey(), 0) < podSet.getValue());
    }

    private Map<String, Integer> needed() {
        return Objects.requireNonNullElse(needed, Map.of());
    }

    private void count(PodInfo pod, int change) {
        if (!pod.deleting()) {
            live.merge(pod.podSet(), change, Integer::sum);
            bound.merge(pod.podSet(), pod.isBound() ? change : 0, Integer::sum);
        }
    }

    private void noteIfFullyBound() {
        everFullyBound = everFullyBound
                || (needed != null
                        && needed.entrySet().stream()
                                .allMatch(podSet -> bound.getOrDefault(podSet.getKey(), 0) >= podSet.getValue()));
    }
}
