package fairlead.manager.core;

import fairlead.api.Attempt;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.kube.Conditions;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Notices a cluster on which job after job fails at once. Such a cluster always has room, and would get every job
 * there is. Each namespace is judged alone, so that one team's broken image closes the cluster to no other.
 */
final class FailureStreaks {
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
    void ended(String namespace, String cluster, Attempt attempt, boolean succeeded, Duration ranFor, Instant now) {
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
    boolean tick(Instant now) {
        failures.values()
                .forEach(streak ->
                        streak.values().removeIf(time -> time.plus(WINDOW).isBefore(now)));
        failures.values().removeIf(Map::isEmpty);
        boolean news = restingUntil.values().removeIf(until -> !now.isBefore(until)) || changed;
        changed = false;
        return news;
    }

    /** The clusters that a namespace's jobs stay away from, each with the reason. */
    Map<String, String> avoidedBy(String namespace) {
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

    Optional<Problem> on(String cluster) {
        List<String> namespaces = restingUntil.keySet().stream()
                .filter(place -> place.cluster().equals(cluster))
                .map(Place::namespace)
                .toList();
        return namespaces.isEmpty()
                ? Optional.empty()
                : Optional.of(new Problem(
                        "QuickFailures",
                        "Job after job has failed here within %d seconds, so these namespaces avoid the cluster for %d minutes: %s. Check its nodes, or those jobs."
                                .formatted(QUICK.toSeconds(), REST.toMinutes(), Text.few(namespaces, ", "))));
    }
}
