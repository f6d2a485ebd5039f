package fairlead.manager.scheduler;

import fairlead.api.nodes.PodSet;
import fairlead.api.resources.Resources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** By pod set, how many of its pods go to each node, in the order in which the nodes were filled. */
record Landings(Map<String, Map<String, Integer>> byPodSet) {
    static final Landings NONE = new Landings(Map.of());

    Map<String, Integer> of(String podSet) {
        return byPodSet.getOrDefault(podSet, Map.of());
    }

    Landings and(Landings other) {
        Map<String, Map<String, Integer>> both = new HashMap<>(byPodSet);
        both.putAll(other.byPodSet);
        return new Landings(both);
    }

    /** By node, the room that these pods take. */
    Map<String, Resources> takings(List<PodSet> podSets) {
        Map<String, Resources> byNode = new HashMap<>();
        for (PodSet podSet : podSets) {
            Resources each = podSet.shape().footprint();
            of(podSet.name()).forEach((node, pods) -> byNode.merge(node, each.times(pods), Resources::plus));
        }
        return byNode;
    }
}
