package fairlead.manager.scheduler;

import fairlead.api.nodes.NodeRoom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A cluster's nodes as some forecast has them. Those that an elastic pool has yet to add come last. */
final class Room {
    private final String cluster;
    private final List<NodeRoom> nodes;
    private final Map<String, Double> loads = new HashMap<>();
    private @Nullable Room existing;

    Room(String cluster, List<NodeRoom> nodes) {
        this.cluster = cluster;
        this.nodes = nodes;
    }

    String cluster() {
        return cluster;
    }

    List<NodeRoom> nodes() {
        return nodes;
    }

    boolean canGrow() {
        return !nodes.isEmpty() && Pool.isPlanned(nodes.get(nodes.size() - 1));
    }

    /** Without the nodes that are only planned. */
    Room existing() {
        if (existing == null) {
            existing = canGrow()
                    ? new Room(
                            cluster,
                            nodes.stream().filter(node -> !Pool.isPlanned(node)).toList())
                    : this;
        }
        return existing;
    }

    Room map(UnaryOperator<NodeRoom> change) {
        return new Room(cluster, nodes.stream().map(change).toList());
    }

    /** The part of a resource that is taken on the existing nodes, from 0 to 1. */
    double load(String resource) {
        return loads.computeIfAbsent(resource, first -> {
            List<NodeRoom> real = existing().nodes;
            double all = real.stream()
                    .mapToDouble(node -> node.allocatable().get(resource))
                    .sum();
            return all == 0
                    ? 0
                    : 1
                            - real.stream()
                                            .mapToDouble(node -> node.free().get(resource))
                                            .sum()
                                    / all;
        });
    }
}
