package fairlead.manager.scheduler.nodes;

import fairlead.api.nodes.NodeInfo;
import fairlead.api.nodes.PodShape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * What stays the same about a cluster's nodes while pods come and go: their order, labels, taints and size. Every
 * {@link NodeSnapshot} of those nodes shares it, and with it the answers to which pods may run where.
 */
final class NodeLayout {
    private static final int MAX_REMEMBERED = 256;

    /** The domains of one level in the order of their first nodes, and by node the number of its own, or -1. */
    static final class Partition {
        final List<Map<String, String>> labels = new ArrayList<>();
        final int[] domainOf;

        private Partition(List<NodeInfo> nodes, List<String> levels) {
            Map<Map<String, String>, Integer> numbers = new HashMap<>();
            domainOf = nodes.stream()
                    .mapToInt(node -> {
                        if (!node.labels().keySet().containsAll(levels)) {
                            return -1;
                        }
                        Map<String, String> domain = new LinkedHashMap<>();
                        levels.forEach(level -> domain.put(level, node.labels().getOrDefault(level, "")));
                        return numbers.computeIfAbsent(domain, first -> {
                            labels.add(domain);
                            return labels.size() - 1;
                        });
                    })
                    .toArray();
        }
    }

    final String cluster;
    final Demands demands;
    /** How many nodes exist. Those that an elastic pool has yet to add come after them. */
    final int existing;

    /** How many nodes come before those of the pools that have lately failed to grow, which are the last. */
    final int trusted;

    private final List<NodeInfo> nodes;
    private final Map<String, Integer> indexes = new HashMap<>();
    private final IdentityHashMap<PodShape, int[]> allowed = new IdentityHashMap<>();
    private final Map<List<String>, Partition> partitions = new HashMap<>();
    private final Map<String, Double> allocatable = new HashMap<>();

    NodeLayout(String cluster, List<NodeInfo> nodes, int trusted, Demands demands) {
        this.trusted = trusted;
        this.cluster = cluster;
        this.nodes = nodes;
        this.demands = demands;
        this.existing =
                (int) nodes.stream().filter(node -> !NodePool.isPlanned(node)).count();
        for (int i = 0; i < nodes.size(); i++) {
            indexes.put(nodes.get(i).name(), i);
        }
    }

    /** -1 if there is no such node. */
    int indexOf(String node) {
        return indexes.getOrDefault(node, -1);
    }

    /** The nodes that such a pod may run on, in their order. Read only. */
    int[] allowedFor(Demands.Demand demand) {
        int[] known = allowed.get(demand.rules);
        if (known == null) {
            if (allowed.size() >= MAX_REMEMBERED) {
                allowed.clear();
            }
            known = IntStream.range(0, nodes.size())
                    .filter(i -> demand.rules.mayRunOn(nodes.get(i)))
                    .toArray();
            allowed.put(demand.rules, known);
        }
        return known;
    }

    Partition by(List<String> levels) {
        return partitions.computeIfAbsent(levels, first -> new Partition(nodes, levels));
    }

    /** Of the nodes that exist. */
    double allocatable(String resource) {
        if (allocatable.size() >= MAX_REMEMBERED) {
            allocatable.clear();
        }
        return allocatable.computeIfAbsent(
                resource,
                first -> nodes.stream()
                        .limit(existing)
                        .mapToDouble(node -> node.allocatable().get(resource))
                        .sum());
    }
}
