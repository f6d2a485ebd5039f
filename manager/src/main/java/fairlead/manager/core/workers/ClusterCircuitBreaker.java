package fairlead.manager.core.workers;

import fairlead.api.Attempt;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Notices a cluster on which job after job fails at once. Such a cluster always has room, and would get every job
 * there is. Each namespace is judged alone, so that one team's broken image closes the cluster to no other.
 */
public final class ClusterCircuitBreaker {
    private static final int FAILURES = 5;
    private static final Duration QUICK = Duration.ofSeconds(60);

    /** Someone who tries one fix after another is slower than this. */
    private static final Duration WINDOW = Duration.ofMinutes(2);

    private static final Duration REST = Duration.ofMinutes(5);

    private record Place(String namespace, String cluster) {}

    private static final Comparator<Place> ORDER =
            Comparator.comparing(Place::namespace).thenComparing(Place::cluster);

    private final Map<Place, Map<Attempt, Instant>> failures = new HashMap<>();
    private final Map<Place, Instant> restingUntil = new TreeMap<>(ORDER);
    private boolean changed;

    /** Safe to repeat for one attempt. */
    public void recordEnd(
            String namespace, String cluster, Attempt attempt, boolean succeeded, Duration ranFor, Instant now) {
        Place place = new Place(namespace, cluster);
        if (succeeded || ranFor.compareTo(QUICK) > 0) {
            failures.remove(place);
            return;
        }
        Map<Attempt, Instant> streak = failures.computeIfAbsent(place, first -> new HashMap<>());
        streak.putIfAbsent(attempt, now);
        if (streak.size() >= FAILURES) {
            changed |= restingUntil.putIfAbsent(place, now.plus(REST)) == null;
        }
    }

    /** Returns whether any cluster has begun or ended a rest since the last call. */
    public boolean tick(Instant now) {
        failures.values()
                .forEach(streak ->
                        streak.values().removeIf(time -> time.plus(WINDOW).isBefore(now)));
        failures.values().removeIf(Map::isEmpty);
        boolean news = restingUntil.values().removeIf(until -> !now.isBefore(until)) || changed;
        changed = false;
        return news;
    }

    /** The clusters that a namespace's jobs stay away from, each with the reason. */
    public Map<String, String> avoidedBy(String namespace) {
        Map<String, String> reasons = new TreeMap<>();
        restingUntil.forEach((place, until) -> {
            if (place.namespace().equals(namespace)) {
                reasons.put(
                        place.cluster(),
                        "%s failed %d jobs of this namespace in a row, and is avoided until %s"
                                .formatted(place.cluster(), FAILURES, Conditions.timestamp(until)));
            }
        });
        return reasons;
    }

    /** For the WorkerCluster, whose readers may not see the namespaces. */
    public Optional<Problem> problemOn(String cluster) {
        long namespaces = restingUntil.keySet().stream()
                .filter(place -> place.cluster().equals(cluster))
                .count();
        String text =
                "Job after job has failed here within %d seconds. For %d minutes, the jobs of %s go elsewhere if another"
                        + " cluster could run them. Check its nodes, or the jobs that the manager's log shows as Failed here.";
        return namespaces == 0
                ? Optional.empty()
                : Optional.of(new Problem(
                        "QuickFailures",
                        text.formatted(
                                QUICK.toSeconds(),
                                REST.toMinutes(),
                                namespaces == 1 ? "one namespace" : namespaces + " namespaces")));
    }
}
