package fairlead.manager.scheduler;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** By pod set, how many of its pods go to each node, in the order in which the nodes were filled. */
record Landings(Map<String, Map<String, Integer>> byPodSet) {
    static final Landings NONE = new Landings(Map.of());

    Map<String, Integer> of(String podSet) {
        return byPodSet.getOrDefault(podSet, Map.of());
    }

    Set<String> nodes() {
        return byPodSet.values().stream()
                .flatMap(byNode -> byNode.keySet().stream())
                .collect(Collectors.toSet());
    }

    long pods() {
        return byPodSet.values().stream()
                .flatMap(byNode -> byNode.values().stream())
                .mapToLong(pods -> pods)
                .sum();
    }

    Landings and(Landings other) {
        Map<String, Map<String, Integer>> both = new HashMap<>(byPodSet);
        both.putAll(other.byPodSet);
        return new Landings(both);
    }
}
