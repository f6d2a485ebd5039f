package fairlead.manager.core.workers;

import fairlead.api.Attempt;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.limits.Timeouts;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Notices a cluster on which job after job fails at once. Such a cluster always has room, and would get every job
 * there is. Each namespace has its own circuit, so that one team's broken image closes the cluster to no other team.
 */
public final class ClusterCircuitBreaker {
    private record Circuit(String namespace, String cluster) {}

    private final Map<Circuit, Map<Attempt, Instant>> failures = new HashMap<>();
    private final Map<Circuit, Instant> avoidedUntil = new LinkedHashMap<>();
    private final Consumer<String> revisitNamespace;

    /** {@code revisitNamespace} hears of each namespace that begins or ceases to avoid a cluster. */
    public ClusterCircuitBreaker(Consumer<String> revisitNamespace) {
        this.revisitNamespace = revisitNamespace;
    }

    /** Safe to repeat for one attempt. */
    public void recordEnd(HubWorkload workload, boolean succeeded, Duration ranFor, Instant now) {
        String namespace = workload.meta().key().namespace();
        Circuit circuit = new Circuit(namespace, workload.worker().orElseThrow());
        if (succeeded || ranFor.compareTo(Timeouts.QUICK_FAILURE) > 0) {
            failures.remove(circuit);
            return;
        }
        Map<Attempt, Instant> streak = failures.computeIfAbsent(circuit, first -> new HashMap<>());
        streak.putIfAbsent(workload.attempt(), now);
        if (streak.size() >= Thresholds.QUICK_FAILURES_IN_A_ROW
                && avoidedUntil.putIfAbsent(circuit, now.plus(Timeouts.AVOID_AFTER_QUICK_FAILURES)) == null) {
            revisitNamespace.accept(namespace);
        }
    }

    public void tick(Instant now) {
        Instant oldest = now.minus(Timeouts.QUICK_FAILURE_WINDOW);
        failures.values().forEach(streak -> streak.values().removeIf(oldest::isAfter));
        failures.values().removeIf(Map::isEmpty);
        avoidedUntil.entrySet().stream()
                .filter(avoided -> !now.isBefore(avoided.getValue()))
                .forEach(avoided -> revisitNamespace.accept(avoided.getKey().namespace()));
        avoidedUntil.values().removeIf(until -> !now.isBefore(until));
    }

    /** The clusters that a namespace's jobs stay away from, each with the reason. */
    public Map<String, String> avoidedBy(String namespace) {
        String text = "%s failed %d jobs of this namespace in a row, and is avoided until %s";
        Map<String, String> reasons = new TreeMap<>();
        avoidedUntil.forEach((circuit, until) -> {
            if (circuit.namespace().equals(namespace)) {
                reasons.put(
                        circuit.cluster(),
                        text.formatted(
                                circuit.cluster(), Thresholds.QUICK_FAILURES_IN_A_ROW, Conditions.timestamp(until)));
            }
        });
        return reasons;
    }

    /** The warning for the WorkerCluster. It names no namespace, since its readers may not see them all. */
    public Optional<Problem> problemOn(String cluster) {
        long count = avoidedUntil.keySet().stream()
                .filter(circuit -> circuit.cluster().equals(cluster))
                .count();
        String namespaces = count == 1 ? "one namespace" : count + " namespaces";
        String text =
                "Job after job has failed here within %d seconds. For %d minutes, the jobs of %s go elsewhere if another"
                        + " cluster could run them. Check its nodes, or the jobs that the manager's log shows as Failed here.";
        String message = text.formatted(
                Timeouts.QUICK_FAILURE.toSeconds(), Timeouts.AVOID_AFTER_QUICK_FAILURES.toMinutes(), namespaces);
        return count == 0 ? Optional.empty() : Optional.of(new Problem("QuickFailures", message));
    }
}
