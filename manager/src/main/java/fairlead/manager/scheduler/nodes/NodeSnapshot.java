package fairlead.manager.scheduler.nodes;

import fairlead.api.nodes.NodeInfo;
import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.PodShape;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's nodes as some forecast has them. Those that an elastic pool has yet to add come last. It never changes, so
 * what is worked out from it is kept.
 */
public final class NodeSnapshot {
    private static final int MAX_REMEMBERED_SHAPES = 1024;
    private static final int MAX_REMEMBERED_RESOURCES = 16;

    /** Takes a node's number, and how many of some pod its free resources hold. Returns whether to go on. */
    public interface Visitor {
        boolean visit(int node, long space);
    }

    private final NodeLayout layout;
    private final NodeInfo[] nodes;
    private final boolean canGrow;
    /** By resource, what is free on each node: a search reads these instead of the nodes. */
    private final Map<String, FreeColumn> free;
    /** By node, its turn among nodes that are otherwise equal. Without it, they go in their order. */
    private final int @Nullable [] turns;

    private final IdentityHashMap<Demands.Demand, Long> places = new IdentityHashMap<>(4);
    private final Map<String, Double> loads = new HashMap<>();
    private @Nullable NodeSnapshot existing;
    private @Nullable NodeSnapshot withoutAvoidedPools;
    private @Nullable NodeSnapshot untainted;
    private Map.@Nullable Entry<Fit, NodeSnapshot> lastOccupied;

    /** {@code trusted} is how many of the nodes are not of an avoided pool. */
    public NodeSnapshot(String cluster, List<NodeInfo> nodes, int trusted, Demands demands) {
        this(new NodeLayout(cluster, nodes, trusted, demands), nodes.toArray(NodeInfo[]::new), new HashMap<>(), null);
    }

    private NodeSnapshot(NodeLayout layout, NodeInfo[] nodes, Map<String, FreeColumn> free, int @Nullable [] turns) {
        this.layout = layout;
        this.nodes = nodes;
        this.canGrow = nodes.length > layout.existing;
        this.free = free;
        this.turns = turns;
    }

    public String cluster() {
        return layout.cluster;
    }

    NodeLayout layout() {
        return layout;
    }

    public List<NodeInfo> nodes() {
        return Collections.unmodifiableList(Arrays.asList(nodes));
    }

    public NodeInfo node(int index) {
        return nodes[index];
    }

    /** -1 if it has no such node. */
    public int indexOf(String node) {
        int index = layout.indexOf(node);
        return index < nodes.length ? index : -1;
    }

    public boolean isPlanned(int node) {
        return node >= layout.existing;
    }

    /** Pods go to a lower tier first: nodes that exist, then planned nodes, and then those of an avoided pool. */
    int tierOf(int node) {
        return node < layout.existing ? 0 : node < layout.trusted ? 1 : 2;
    }

    int turnOf(int node) {
        return turns == null ? node : turns[node];
    }

    public boolean canGrow() {
        return canGrow;
    }

    /** Without the nodes that are only planned. */
    public NodeSnapshot existing() {
        if (existing == null) {
            existing = first(layout.existing);
        }
        return existing;
    }

    public NodeSnapshot withoutAvoidedPools() {
        if (withoutAvoidedPools == null) {
            withoutAvoidedPools = first(layout.trusted);
        }
        return withoutAvoidedPools;
    }

    private NodeSnapshot first(int count) {
        return nodes.length > count
                ? new NodeSnapshot(layout, Arrays.copyOf(nodes, count), new HashMap<>(free), turns)
                : this;
    }

    /** With every node empty, and free of taints. */
    public NodeSnapshot untainted() {
        if (untainted == null) {
            untainted = new NodeSnapshot(
                    cluster(),
                    Stream.of(nodes)
                            .map(node -> NodeInfo.empty(node.name(), node.labels(), List.of(), node.allocatable()))
                            .toList(),
                    layout.trusted,
                    layout.demands);
        }
        return untainted;
    }

    /** With other pods on some nodes, which are given by number. */
    NodeSnapshot with(Map<Integer, NodeInfo> changed) {
        if (changed.isEmpty()) {
            return this;
        }
        NodeInfo[] next = nodes.clone();
        changed.forEach((index, node) -> next[index] = node);
        Map<String, FreeColumn> nextFree = new HashMap<>(free);
        nextFree.replaceAll((resource, column) -> column.with(changed));
        return new NodeSnapshot(layout, next, nextFree, turns);
    }

    /** The same nodes, of which a packing takes equal ones by these turns. */
    public NodeSnapshot inTurns(int[] byNode) {
        return new NodeSnapshot(layout, nodes, free, byNode);
    }

    public NodeSnapshot occupiedBy(List<Fit> fits) {
        NodeSnapshot left = this;
        for (Fit fit : fits) {
            left = left.occupiedBy(fit);
        }
        return left;
    }

    /** What is left once a job's pods are here. */
    public NodeSnapshot occupiedBy(Fit fit) {
        if (lastOccupied == null || !lastOccupied.getKey().equals(fit)) {
            NodeDraft draft = new NodeDraft(this);
            fit.occupy(draft);
            lastOccupied = Map.entry(fit, draft.room());
        }
        return lastOccupied.getValue();
    }

    /** Whether there are resources for all these pods on nodes that they may run on. If not, no packing exists. */
    boolean hasCapacityFor(PodSet podSet) {
        Demands.Demand demand = layout.demands.of(podSet.shape());
        Long known = places.get(demand);
        if (known != null) {
            return known >= podSet.count();
        }
        long[] found = {0};
        visit(podSet.shape(), (node, space) -> (found[0] += Math.min(space, Integer.MAX_VALUE)) < podSet.count());
        if (found[0] >= podSet.count()) {
            return true;
        }
        if (places.size() >= MAX_REMEMBERED_SHAPES) {
            places.clear();
        }
        places.put(demand, found[0]);
        return false;
    }

    /** Visits, in their order, the nodes that such a pod may run on and that have the resources for one. */
    public void visit(PodShape shape, Visitor visitor) {
        Demands.Demand demand = layout.demands.of(shape);
        long[] amounts = demand.amounts;
        FreeColumn[] columns = new FreeColumn[amounts.length];
        Arrays.setAll(columns, i -> free(demand.resources[i]));
        int block = -1;
        boolean blockMayHold = false;
        for (int node : layout.allowedFor(demand)) {
            if (node >= nodes.length) {
                return;
            }
            if (node / FreeColumn.BLOCK != block) {
                block = node / FreeColumn.BLOCK;
                blockMayHold = mayHoldOne(columns, amounts, block);
            }
            if (blockMayHold
                    && holdsOne(columns, amounts, node)
                    && !visitor.visit(node, space(columns, amounts, node))) {
                return;
            }
        }
    }

    /** The numbers of the nodes that such a pod may run on, whatever is free there. */
    public int[] allowedFor(PodShape shape) {
        int[] allowed = layout.allowedFor(layout.demands.of(shape));
        int end = Arrays.binarySearch(allowed, nodes.length);
        return Arrays.copyOf(allowed, end < 0 ? -end - 1 : end);
    }

    public FreeColumn free(String resource) {
        FreeColumn column = free.get(resource);
        if (column == null) {
            if (free.size() >= MAX_REMEMBERED_RESOURCES) {
                free.clear();
            }
            column = new FreeColumn(resource, nodes);
            free.put(resource, column);
        }
        return column;
    }

    /** The part of a resource that is taken on the existing nodes, from 0 to 1. */
    public double load(String resource) {
        Double known = loads.get(resource);
        if (known == null) {
            double all = layout.allocatable(resource);
            known = all == 0 ? 0 : 1 - free(resource).sumOfFirst(layout.existing) / all;
            loads.put(resource, known);
        }
        return known;
    }

    private static boolean mayHoldOne(FreeColumn[] columns, long[] amounts, int block) {
        for (int i = 0; i < amounts.length; i++) {
            if (columns[i].largestIn(block) < amounts[i]) {
                return false;
            }
        }
        return true;
    }

    private static boolean holdsOne(FreeColumn[] columns, long[] amounts, int node) {
        for (int i = 0; i < amounts.length; i++) {
            if (columns[i].on(node) < amounts[i]) {
                return false;
            }
        }
        return true;
    }

    private static long space(FreeColumn[] columns, long[] amounts, int node) {
        long space = Long.MAX_VALUE;
        for (int i = 0; i < amounts.length && space > 1; i++) {
            space = Math.min(space, columns[i].on(node) / amounts[i]);
        }
        return space;
    }
}
