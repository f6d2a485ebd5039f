package fairlead.manager.scheduler.properties;

import fairlead.manager.scheduler.properties.Load.Node;
import fairlead.manager.scheduler.properties.Load.Pods;
import fairlead.manager.scheduler.properties.Scenario.NodeSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What is free on each node, which is negative where a node is overbooked. It judges a fit by trying every placement.
 *
 * <p>The scheduler packs several pod sets by a heuristic that may miss a fit. So it must start a job that {@link
 * #surelyFits}, and may start only a job that {@link #canFit}. For a job with one pod set the two are the same.
 */
record FreeRoom(Map<Node, NodeSpec> nodes) {
    FreeRoom minus(List<Load> loads) {
        Map<Node, NodeSpec> left = new HashMap<>(nodes);
        for (Load load : loads) {
            for (Pods pods : load.podSets()) {
                pods.nodes().forEach(node -> left.put(node, left.get(node).minus(pods.spec())));
            }
        }
        return new FreeRoom(left);
    }

    /** What is free both here and in the other room. */
    FreeRoom min(FreeRoom other) {
        Map<Node, NodeSpec> least = new HashMap<>(nodes);
        other.nodes.forEach((node, free) -> least.merge(node, free, NodeSpec::min));
        return new FreeRoom(least);
    }

    /** Whether some placement puts all the job's pods on one cluster. */
    boolean canFit(Load job) {
        return clusters().anyMatch(cluster -> canFit(job.podSets(), cluster));
    }

    /** Whether one cluster takes all the pod sets in any order, wherever the earlier pod sets are put. */
    boolean surelyFits(Load job) {
        return clusters().anyMatch(cluster -> surelyFit(job.podSets(), cluster));
    }

    private Stream<List<NodeSpec>> clusters() {
        return nodes.keySet().stream().collect(Collectors.groupingBy(Node::cluster)).values().stream()
                .map(cluster -> cluster.stream().map(nodes::get).toList());
    }

    private static boolean canFit(List<Pods> podSets, List<NodeSpec> free) {
        return podSets.isEmpty()
                || placements(podSets.get(0), free).stream().anyMatch(left -> canFit(without(podSets, 0), left));
    }

    private static boolean surelyFit(List<Pods> podSets, List<NodeSpec> free) {
        return IntStream.range(0, podSets.size()).allMatch(first -> {
            List<List<NodeSpec>> placements = placements(podSets.get(first), free);
            return !placements.isEmpty()
                    && placements.stream().allMatch(left -> surelyFit(without(podSets, first), left));
        });
    }

    /** For each way to place the whole pod set, what it leaves free. */
    private static List<List<NodeSpec>> placements(Pods pods, List<NodeSpec> free) {
        List<List<NodeSpec>> found = new ArrayList<>();
        place(pods, pods.spec().count(), 0, free, found);
        return found;
    }

    private static void place(Pods pods, int unplaced, int firstNode, List<NodeSpec> free, List<List<NodeSpec>> found) {
        if (unplaced == 0) {
            found.add(free);
            return;
        }
        for (int node = firstNode; node < free.size(); node++) {
            if (free.get(node).flavor().equals(pods.flavor()) && free.get(node).holds(pods.spec())) {
                List<NodeSpec> left = new ArrayList<>(free);
                left.set(node, free.get(node).minus(pods.spec()));
                place(pods, unplaced - 1, node, left, found);
            }
        }
    }

    private static List<Pods> without(List<Pods> podSets, int index) {
        List<Pods> rest = new ArrayList<>(podSets);
        rest.remove(index);
        return rest;
    }
}
