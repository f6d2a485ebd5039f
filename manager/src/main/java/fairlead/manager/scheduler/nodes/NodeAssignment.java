package fairlead.manager.scheduler.nodes;

import fairlead.api.nodes.PodSet;
import fairlead.api.resources.Resources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** By pod set, how many of its pods go to each node, in the order in which the nodes were filled. */
public record NodeAssignment(Map<String, Map<String, Integer>> byPodSet) {
    public static final NodeAssignment NONE = new NodeAssignment(Map.of());

    public Map<String, Integer> of(String podSet) {
        return byPodSet.getOrDefault(podSet, Map.of());
    }

    public Set<String> nodes() {
        return byPodSet.values().stream()
                .flatMap(byNode -> byNode.keySet().stream())
                .collect(Collectors.toSet());
    }

    /** By node, the resources that the pods of these pod sets take. */
    public Map<String, Resources> resourcesOf(List<PodSet> podSets) {
        Map<String, Resources> taken = new HashMap<>();
        for (PodSet podSet : podSets) {
            Resources each = podSet.shape().footprint();
            of(podSet.name()).forEach((node, pods) -> taken.merge(node, each.times(pods), Resources::plus));
        }
        return taken;
    }

    public long pods() {
        return byPodSet.values().stream()
                .flatMap(byNode -> byNode.values().stream())
                .mapToLong(pods -> pods)
                .sum();
    }

    NodeAssignment and(NodeAssignment other) {
        Map<String, Map<String, Integer>> both = new HashMap<>(byPodSet);
        both.putAll(other.byPodSet);
        return new NodeAssignment(both);
    }
}
