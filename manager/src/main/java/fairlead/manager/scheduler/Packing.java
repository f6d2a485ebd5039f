package fairlead.manager.scheduler;

import fairlead.api.nodes.NodeRoom;
import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.Resident;
import fairlead.api.resources.Resources;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The result of putting pods on nodes: what is left of the nodes, and the first pod set that did not fit whole.
 * Exact for one pod set. For several it is a heuristic that can miss a packing, and never invents one.
 */
record Packing(List<NodeRoom> nodes, Landings landings, Optional<Shortfall> shortfall) {
    record Shortfall(PodSet podSet, long placed) {}

    /** {@code space} is how many pods the node's resources would take, and {@code pods} how many may go there. */
    private record Slot(int node, boolean planned, long space, long pods) {}

    /** The tightest nodes first, which keeps whole nodes for the pods that need them. */
    private static final Comparator<Slot> ORDER =
            Comparator.comparing(Slot::planned).thenComparingLong(Slot::space);

    static Packing of(List<PodSet> podSets, List<NodeRoom> nodes) {
        return of(podSets, nodes, Landings.NONE);
    }

    /** Pods go where they were meant to, as far as that is a real node and has room. */
    static Packing of(List<PodSet> podSets, List<NodeRoom> nodes, Landings intended) {
        List<NodeRoom> left = new ArrayList<>(nodes);
        Map<String, Map<String, Integer>> landed = new HashMap<>();
        for (PodSet podSet : podSets) {
            Map<String, Integer> meant = intended.of(podSet.name());
            if (!meant.isEmpty()) {
                place(podSet, left, landed, node -> Pool.isPlanned(node) ? 0 : meant.getOrDefault(node.name(), 0));
            }
        }
        Optional<Shortfall> shortfall = Optional.empty();
        for (PodSet podSet : hardestFirst(podSets, left)) {
            long placed = place(podSet, left, landed, node -> Integer.MAX_VALUE);
            if (placed < podSet.count() && shortfall.isEmpty()) {
                shortfall = Optional.of(new Shortfall(podSet, placed));
            }
        }
        return new Packing(left, new Landings(landed), shortfall);
    }

    /** How many of these pods the nodes could take. */
    static long capacity(PodSet podSet, List<NodeRoom> nodes) {
        return slots(podSet, nodes, node -> Integer.MAX_VALUE).stream()
                .mapToLong(Slot::pods)
                .sum();
    }

    /** The node with so many of these pods on it. */
    static NodeRoom put(PodSet podSet, long pods, NodeRoom node) {
        if (pods == 0) {
            return node;
        }
        List<Resident> residents = podSet.resident().equals(Resident.ANYONE)
                ? node.residents()
                : Stream.concat(node.residents().stream(), Stream.of(podSet.resident()))
                        .toList();
        return node.with(node.free().minus(podSet.shape().footprint().times(pods)), residents);
    }

    /**
     * The nodes, less what is free on those that come nearest to taking the pods that have no place. Otherwise later jobs
     * would take those remains, and a wait for one small pod to end would last.
     */
    static List<NodeRoom> crowd(List<PodSet> podSets, Landings landings, List<NodeRoom> nodes) {
        List<NodeRoom> left = new ArrayList<>(nodes);
        for (PodSet podSet : podSets) {
            Resources footprint = podSet.shape().footprint();
            long homeless = podSet.count()
                    - landings.of(podSet.name()).values().stream()
                            .mapToLong(pods -> pods)
                            .sum();
            if (homeless <= 0) {
                continue;
            }
            IntStream.range(0, left.size())
                    .filter(i -> !Pool.isPlanned(left.get(i))
                            && left.get(i).allocatable().holds(footprint) > 0
                            && left.get(i).free().holds(footprint) == 0
                            && podSet.shape().mayRunOn(left.get(i)))
                    .boxed()
                    .sorted(Comparator.comparingDouble(i -> shortage(left.get(i), footprint)))
                    .limit(homeless)
                    .toList()
                    .forEach(i -> left.set(i, put(podSet, 1, left.get(i))));
        }
        return left;
    }

    /** The largest share of any resource of a pod that the node lacks. */
    private static double shortage(NodeRoom node, Resources footprint) {
        Resources lacking = footprint.minus(node.free());
        return lacking.names().stream()
                .mapToDouble(name -> (double) lacking.get(name) / footprint.get(name))
                .max()
                .orElse(0);
    }

    boolean fits() {
        return shortfall.isEmpty();
    }

    /** The pod set with the fewest possible places goes first, before easier ones take them. */
    private static List<PodSet> hardestFirst(List<PodSet> podSets, List<NodeRoom> nodes) {
        if (podSets.size() < 2) {
            return podSets;
        }
        Map<String, Long> places = new HashMap<>();
        podSets.forEach(podSet -> places.put(podSet.name(), capacity(podSet, nodes)));
        return podSets.stream()
                .sorted(Comparator.comparing(podSet -> places.getOrDefault(podSet.name(), 0L)))
                .toList();
    }

    /** Returns how many of the set's pods have a node now. */
    private static long place(
            PodSet podSet,
            List<NodeRoom> nodes,
            Map<String, Map<String, Integer>> landed,
            ToLongFunction<NodeRoom> limit) {
        Map<String, Integer> byNode = landed.computeIfAbsent(podSet.name(), first -> new LinkedHashMap<>());
        long placed = byNode.values().stream().mapToLong(pods -> pods).sum();
        if (placed == podSet.count()) {
            return placed;
        }
        List<Slot> slots = slots(podSet, nodes, limit);
        slots.sort(ORDER);
        for (int i = 0; i < slots.size() && placed < podSet.count(); i++) {
            Slot slot = slots.get(i);
            NodeRoom node = nodes.get(slot.node());
            long pods = Math.min(slot.pods(), podSet.count() - placed);
            nodes.set(slot.node(), put(podSet, pods, node));
            byNode.merge(node.name(), (int) pods, Integer::sum);
            placed += pods;
        }
        return placed;
    }

    private static List<Slot> slots(PodSet podSet, List<NodeRoom> nodes, ToLongFunction<NodeRoom> limit) {
        Resources footprint = podSet.shape().footprint();
        Resident resident = podSet.resident();
        long perNode = resident.clashesWith(resident) ? 1 : Integer.MAX_VALUE;
        List<Slot> slots = new ArrayList<>();
        for (int i = 0; i < nodes.size(); i++) {
            NodeRoom node = nodes.get(i);
            long space = node.free().holds(footprint);
            long pods = Math.min(Math.min(space, perNode), limit.applyAsLong(node));
            if (pods > 0
                    && podSet.shape().mayRunOn(node)
                    && node.residents().stream().noneMatch(resident::clashesWith)) {
                slots.add(new Slot(i, Pool.isPlanned(node), space, pods));
            }
        }
        return slots;
    }
}
