package fairlead.manager.scheduler;

import fairlead.api.nodes.NodeRoom;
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
final class Room {
    private static final int MAX_REMEMBERED_SHAPES = 1024;
    private static final int MAX_REMEMBERED_RESOURCES = 16;

    /** Takes a node's number, and how many of some pod its free resources hold. Returns whether to go on. */
    interface Visitor {
        boolean visit(int node, long space);
    }

    private final Layout layout;
    private final NodeRoom[] nodes;
    private final boolean canGrow;
    /** By resource, what is free on each node: a search reads these instead of the nodes. */
    private final Map<String, Column> free;
    /** By node, its turn among nodes that are otherwise equal. Without it, they go in their order. */
    private final int @Nullable [] turns;

    private final IdentityHashMap<Demands.Demand, Long> places = new IdentityHashMap<>(4);
    private final Map<String, Double> loads = new HashMap<>();
    private @Nullable Room existing;
    private @Nullable Room withoutAvoidedPools;
    private @Nullable Room untainted;
    private Map.@Nullable Entry<Fit, Room> lastOccupied;

    /** {@code trusted} is how many of the nodes are not of an avoided pool. */
    Room(String cluster, List<NodeRoom> nodes, int trusted, Demands demands) {
        this(new Layout(cluster, nodes, trusted, demands), nodes.toArray(NodeRoom[]::new), new HashMap<>(), null);
    }

    private Room(Layout layout, NodeRoom[] nodes, Map<String, Column> free, int @Nullable [] turns) {
        this.layout = layout;
        this.nodes = nodes;
        this.canGrow = nodes.length > layout.existing;
        this.free = free;
        this.turns = turns;
    }

    String cluster() {
        return layout.cluster;
    }

    Layout layout() {
        return layout;
    }

    List<NodeRoom> nodes() {
        return Collections.unmodifiableList(Arrays.asList(nodes));
    }

    NodeRoom node(int index) {
        return nodes[index];
    }

    /** -1 if it has no such node. */
    int indexOf(String node) {
        int index = layout.indexOf(node);
        return index < nodes.length ? index : -1;
    }

    boolean isPlanned(int node) {
        return node >= layout.existing;
    }

    /** Pods go to a lower tier first: nodes that exist, then planned nodes, and then those of an avoided pool. */
    int tierOf(int node) {
        return node < layout.existing ? 0 : node < layout.trusted ? 1 : 2;
    }

    int turnOf(int node) {
        return turns == null ? node : turns[node];
    }

    boolean canGrow() {
        return canGrow;
    }

    /** Without the nodes that are only planned. */
    Room existing() {
        if (existing == null) {
            existing = first(layout.existing);
        }
        return existing;
    }

    Room withoutAvoidedPools() {
        if (withoutAvoidedPools == null) {
            withoutAvoidedPools = first(layout.trusted);
        }
        return withoutAvoidedPools;
    }

    private Room first(int count) {
        return nodes.length > count ? new Room(layout, Arrays.copyOf(nodes, count), new HashMap<>(free), turns) : this;
    }

    /** With every node empty, and free of taints. */
    Room untainted() {
        if (untainted == null) {
            untainted = new Room(
                    cluster(),
                    Stream.of(nodes)
                            .map(node -> NodeRoom.empty(node.name(), node.labels(), List.of(), node.allocatable()))
                            .toList(),
                    layout.trusted,
                    layout.demands);
        }
        return untainted;
    }

    /** With other pods on some nodes, which are given by number. */
    Room with(Map<Integer, NodeRoom> changed) {
        if (changed.isEmpty()) {
            return this;
        }
        NodeRoom[] next = nodes.clone();
        changed.forEach((index, node) -> next[index] = node);
        Map<String, Column> nextFree = new HashMap<>(free);
        nextFree.replaceAll((resource, column) -> column.with(changed));
        return new Room(layout, next, nextFree, turns);
    }

    /** The same nodes, of which a packing takes equal ones by these turns. */
    Room inTurns(int[] byNode) {
        return new Room(layout, nodes, free, byNode);
    }

    Room occupiedBy(List<Fit> fits) {
        Room left = this;
        for (Fit fit : fits) {
            left = left.occupiedBy(fit);
        }
        return left;
    }

    /** What is left once a job's pods are here. */
    Room occupiedBy(Fit fit) {
        if (lastOccupied == null || !lastOccupied.getKey().equals(fit)) {
            Draft draft = new Draft(this);
            fit.occupy(draft);
            lastOccupied = Map.entry(fit, draft.room());
        }
        return lastOccupied.getValue();
    }

    /** Whether there are resources for all these pods on nodes that they may run on. If not, no packing exists. */
    boolean hasPlacesFor(PodSet podSet) {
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
    void visit(PodShape shape, Visitor visitor) {
        Demands.Demand demand = layout.demands.of(shape);
        long[] amounts = demand.amounts;
        Column[] columns = new Column[amounts.length];
        Arrays.setAll(columns, i -> free(demand.resources[i]));
        int block = -1;
        boolean blockMayHold = false;
        for (int node : layout.allowedFor(demand)) {
            if (node >= nodes.length) {
                return;
            }
            if (node / Column.BLOCK != block) {
                block = node / Column.BLOCK;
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
    int[] allowedFor(PodShape shape) {
        int[] allowed = layout.allowedFor(layout.demands.of(shape));
        int end = Arrays.binarySearch(allowed, nodes.length);
        return Arrays.copyOf(allowed, end < 0 ? -end - 1 : end);
    }

    Column free(String resource) {
        Column column = free.get(resource);
        if (column == null) {
            if (free.size() >= MAX_REMEMBERED_RESOURCES) {
                free.clear();
            }
            column = new Column(resource, nodes);
            free.put(resource, column);
        }
        return column;
    }

    /** The part of a resource that is taken on the existing nodes, from 0 to 1. */
    double load(String resource) {
        Double known = loads.get(resource);
        if (known == null) {
            double all = layout.allocatable(resource);
            known = all == 0 ? 0 : 1 - free(resource).sumOfFirst(layout.existing) / all;
            loads.put(resource, known);
        }
        return known;
    }

    private static boolean mayHoldOne(Column[] columns, long[] amounts, int block) {
        for (int i = 0; i < amounts.length; i++) {
            if (columns[i].largestIn(block) < amounts[i]) {
                return false;
            }
        }
        return true;
    }

    private static boolean holdsOne(Column[] columns, long[] amounts, int node) {
        for (int i = 0; i < amounts.length; i++) {
            if (columns[i].on(node) < amounts[i]) {
                return false;
            }
        }
        return true;
    }

    private static long space(Column[] columns, long[] amounts, int node) {
        long space = Long.MAX_VALUE;
        for (int i = 0; i < amounts.length && space > 1; i++) {
            space = Math.min(space, columns[i].on(node) / amounts[i]);
        }
        return space;
    }
}
