package fairlead.agent.core;

import fairlead.api.Attempt;
import fairlead.api.Text;
import fairlead.api.kinds.Copies;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AttemptReport;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The unfinished pods of one attempt, at whatever depth below its copy, and what they say about it. */
final class RunPods {
    private final Map<ObjectKey, PodFacts> pods = new TreeMap<>();
    private boolean everBound;

    void put(PodFacts pod) {
        pods.put(pod.key(), pod);
        everBound |= pod.isBound();
    }

    void remove(ObjectKey key) {
        pods.remove(key);
    }

    boolean isEmpty() {
        return pods.isEmpty();
    }

    Stream<PodFacts> stream() {
        return pods.values().stream();
    }

    AttemptReport running(Attempt attempt, Copy copy, String lastError) {
        Map<String, Integer> unbound =
                new TreeMap<>(copy.kind().podsNeeded(copy.object(), Copies.admittedPods(copy.meta())));
        boolean needsPods = unbound.values().stream().anyMatch(count -> count > 0);
        Map<String, Integer> pending = new TreeMap<>();
        for (PodFacts pod : pods.values()) {
            if (pod.isBound() && !pod.deleting()) {
                unbound.computeIfPresent(pod.podSet(), (podSet, count) -> Math.max(0, count - 1));
            } else if (!pod.deleting()) {
                pending.merge(pod.podSet(), 1, Integer::sum);
            }
        }
        // A kind may call itself ready while some of its pods still wait for a node.
        pending.forEach((podSet, count) -> unbound.merge(podSet, count, Math::max));

        boolean neverRan = needsPods && !everBound && !copy.kind().hasProgress(copy.object());
        // Whoever put a gate on a pod means it to wait.
        boolean stalled = neverRan && stream().noneMatch(PodFacts::gated);
        return new AttemptReport(
                attempt,
                copy.meta().key(),
                AttemptReport.Phase.RUNNING,
                copy.status(),
                unbound,
                Map.of(),
                stalled,
                false,
                obstacle(neverRan).orElse(lastError));
    }

    /** The pods that keep the attempt from being gone. */
    String lingering() {
        List<String> names = stream()
                .map(pod -> pod.key().name() + (pod.isBound() ? " on node " + pod.node() : ""))
                .toList();
        return "pods have not ended: " + Text.few(names, ", ");
    }

    private Optional<String> obstacle(boolean neverRan) {
        for (PodFacts pod : pods.values()) {
            if (!pod.isBound() && !pod.unschedulable().isEmpty()) {
                return Optional.of(
                        "pod %s is unschedulable: %s".formatted(pod.key().name(), pod.unschedulable()));
            }
            if (pod.gated()) {
                return Optional.of("pod %s waits for its scheduling gates to be lifted."
                        .formatted(pod.key().name()));
            }
        }
        if (!neverRan) {
            return Optional.empty();
        }
        return Optional.of(
                pods.isEmpty()
                        ? "no pod has been created. See the copy's events there, and check that its controller runs."
                        : "no scheduler has taken its pods. Check their schedulerName.");
    }
}
