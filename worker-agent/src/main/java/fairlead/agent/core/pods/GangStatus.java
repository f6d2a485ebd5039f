package fairlead.agent.core.pods;

import fairlead.agent.core.copy.Copy;
import fairlead.api.kinds.copy.Copies;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How far an attempt has come in getting all its pods on nodes. It remembers, since pods come and go. */
final class GangStatus {
    /** The scheduler's no to a pod set, which then had this many pods. */
    private record Refusal(int pods, String note) {}

    private final Map<String, Integer> live = new HashMap<>();
    private final Map<String, Integer> bound = new HashMap<>();
    private final Set<String> everCreated = new HashSet<>();
    private final Map<String, Refusal> refusals = new TreeMap<>();
    private @Nullable Map<String, Integer> needed;
    private boolean everBound;
    private boolean everWhole;
    private boolean worked;

    void copyChanged(Copy copy) {
        needed = copy.kind().podsNeeded(copy.object(), Copies.admittedPods(copy.meta()));
        worked |= copy.kind().hasProgress(copy.object()) || copy.kind().isReady(copy.object());
        noteIfWhole();
    }

    void podChanged(@Nullable PodInfo before, PodInfo pod) {
        if (before != null) {
            count(before, -1);
        }
        String podSet = pod.podSet();
        everCreated.add(podSet);
        everBound |= pod.isBound();
        count(pod, 1);
        int pods = live.getOrDefault(podSet, 0);
        Refusal refusal = refusals.get(podSet);
        int asked = refusal == null ? pods : Math.max(pods, refusal.pods());
        if (pod.isTurnedDown()) {
            refusals.put(podSet, new Refusal(asked, pod.whyTurnedDown()));
        } else if (bound.getOrDefault(podSet, 0) >= asked) {
            // Nothing less lifts it: the replacement of a refused pod is unmarked at first, and no better off.
            refusals.remove(podSet);
        }
        noteIfWhole();
    }

    void podGone(PodInfo pod) {
        count(pod, -1);
        // It ended by itself, so it may never be replaced.
        if (pod.isBound() && !pod.deleting()) {
            refusals.computeIfPresent(pod.podSet(), (podSet, old) -> new Refusal(old.pods() - 1, old.note()));
        }
    }

    /** Whether moving the attempt would throw work away. */
    boolean hasWorked() {
        return worked;
    }

    boolean neverRan() {
        return !worked && !everBound && !everWhole;
    }

    /** Why some pods have no node, in an attempt that has never had them all. */
    Optional<String> refusal() {
        return worked || everWhole
                ? Optional.empty()
                : refusals.values().stream().findFirst().map(Refusal::note);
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

    /** Whether some pod set needs pods and has never had one. */
    boolean awaitsAPodSet() {
        return needed().entrySet().stream()
                .anyMatch(podSet -> podSet.getValue() > 0 && !everCreated.contains(podSet.getKey()));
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

    private void noteIfWhole() {
        everWhole = everWhole
                || (needed != null
                        && needed.entrySet().stream()
                                .allMatch(podSet -> bound.getOrDefault(podSet.getKey(), 0) >= podSet.getValue()));
    }
}
