package fairlead.manager.scheduler;

import fairlead.api.nodes.NodeRoom;
import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.PodShape;
import fairlead.api.resources.Resources;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The result of putting pods on nodes: what is left of the nodes, and the first pod set that did not fit whole.
 * Exact for one pod set. For several it is a heuristic that can miss a packing, and never invents one.
 */
record Packing(List<NodeRoom> nodes, Optional<Shortfall> shortfall) {
    record Shortfall(PodSet podSet, long placed) {}

    static Packing of(List<PodSet> podSets, List<NodeRoom> nodes) {
        List<NodeRoom> left = new ArrayList<>(nodes);
        Optional<Shortfall> shortfall = Optional.empty();
        for (PodSet podSet : hardestFirst(podSets, nodes)) {
            long placed = place(podSet, left);
            if (placed < podSet.count() && shortfall.isEmpty()) {
                shortfall = Optional.of(new Shortfall(podSet, placed));
            }
        }
        return new Packing(left, shortfall);
    }

    boolean fits() {
        return shortfall.isEmpty();
    }

    /** The pod set with the fewest possible places goes first, before easier ones take them. */
    private static List<PodSet> hardestFirst(List<PodSet> podSets, List<NodeRoom> nodes) {
        if (podSets.size() < 2) {
            return podSets;
        }
        Map<PodSet, Long> places = new HashMap<>();
        podSets.forEach(podSet -> places.put(
                podSet,
                slots(podSet.shape(), nodes).stream().mapToLong(Slot::pods).sum()));
        return podSets.stream()
                .sorted(Comparator.comparing(podSet -> places.getOrDefault(podSet, 0L)))
                .toList();
    }

    /** Fills the tightest nodes first, which keeps whole nodes for the pods that need them. */
    private static long place(PodSet podSet, List<NodeRoom> nodes) {
        Resources footprint = podSet.shape().footprint();
        List<Slot> slots = slots(podSet.shape(), nodes);
        slots.sort(Comparator.comparingLong(Slot::pods));
        long placed = 0;
        for (int i = 0; i < slots.size() && placed < podSet.count(); i++) {
            Slot slot = slots.get(i);
            long pods = Math.min(slot.pods(), podSet.count() - placed);
            nodes.set(slot.node(), nodes.get(slot.node()).less(footprint.times(pods)));
            placed += pods;
        }
        return placed;
    }

    private record Slot(int node, long pods) {}

    private static List<Slot> slots(PodShape shape, List<NodeRoom> nodes) {
        Resources footprint = shape.footprint();
        List<Slot> slots = new ArrayList<>();
        for (int i = 0; i < nodes.size(); i++) {
            long pods = Math.min(nodes.get(i).free().holds(footprint), Integer.MAX_VALUE);
            if (pods > 0 && shape.mayRunOn(nodes.get(i))) {
                slots.add(new Slot(i, pods));
            }
        }
        return slots;
    }
}
