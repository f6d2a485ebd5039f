package fairlead.manager.scheduler.nodes;

import fairlead.api.nodes.NodeInfo;
import fairlead.api.nodes.NodeTaint;
import fairlead.api.nodes.PodShape;
import fairlead.api.resources.Resources;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Nodes that a cluster's autoscaler adds on demand.
 *
 * @param timeout how long they may take to come
 */
public record NodePool(
        String name,
        Map<String, String> labels,
        List<NodeTaint> taints,
        Resources allocatable,
        int maxNodes,
        Duration timeout) {
    /** Marks the name of a planned node. No real node has a slash in its name. */
    private static final String MARK = "/";

    /** Whether one of its nodes, empty, would take such a pod. */
    public boolean couldHost(PodShape shape) {
        return allocatable.holds(shape.footprint()) > 0 && shape.mayRunOn(node(0));
    }

    /** The nodes that it has yet to add. */
    Stream<NodeInfo> planned(Collection<NodeInfo> existing) {
        long present = existing.stream()
                .filter(node -> node.isSchedulable() && node.labels().entrySet().containsAll(labels.entrySet()))
                .count();
        return LongStream.range(present, maxNodes).mapToObj(this::node);
    }

    /** The pool that a planned node belongs to. */
    public static Optional<String> of(String node) {
        return node.contains(MARK) ? Optional.of(node.substring(0, node.lastIndexOf(MARK))) : Optional.empty();
    }

    private NodeInfo node(long index) {
        return NodeInfo.empty(name + MARK + index, labels, taints, allocatable);
    }
}
