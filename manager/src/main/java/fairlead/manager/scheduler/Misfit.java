package fairlead.manager.scheduler;

import fairlead.api.nodes.Closeness;
import fairlead.api.nodes.NodeRoom;
import fairlead.api.nodes.NodeTaint;
import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.PodShape;
import fairlead.api.nodes.Resident;
import fairlead.api.resources.Quantities;
import fairlead.api.resources.Resources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Says in one phrase why pods fit no cluster, from the cluster that comes nearest. */
final class Misfit {
    /**
     * How far a cluster got: a later stage is nearer to fitting, and within a stage a higher score is.
     *
     * @param lack what it does not have
     * @param nearest what it has instead, if that can be said
     */
    private record Miss(int stage, double score, String lack, String nearest) {}

    private static final Comparator<Miss> NEARNESS =
            Comparator.comparingInt(Miss::stage).thenComparingDouble(Miss::score);

    private static final int NOT_ALL_AT_ONCE = 6;

    private Misfit() {}

    /** Takes one room or more, none of which fits the gang. */
    static String explain(Gang gang, List<Room> rooms) {
        Map.Entry<String, Miss> best = rooms.stream()
                .map(room -> Map.entry(room.cluster(), miss(gang, room)))
                .max(Map.Entry.comparingByValue(NEARNESS))
                .orElseThrow();
        Miss miss = best.getValue();
        String text = "no cluster has " + miss.lack();
        if (miss.nearest().isEmpty()) {
            return miss.stage() == NOT_ALL_AT_ONCE ? text + "; nearest: " + best.getKey() : text;
        }
        return text + "; nearest: " + best.getKey() + ", " + miss.nearest();
    }

    /** The same of one cluster, which none of the gangs fits. */
    static String on(List<Gang> gangs, Room room) {
        Miss miss = gangs.stream().map(gang -> miss(gang, room)).max(NEARNESS).orElseThrow();
        return "No " + miss.lack().replaceFirst("^a ", "")
                + (miss.nearest().isEmpty() ? "" : "; nearest: " + miss.nearest());
    }

    private static Miss miss(Gang gang, Room room) {
        return Packing.of(gang.podSets(), room.nodes())
                .shortfall()
                .map(shortfall -> miss(shortfall, room))
                .orElseGet(() -> scattered(gang, room));
    }

    /** There is room for all the pods, but not as close together as they must be. */
    private static Miss scattered(Gang gang, Room room) {
        for (PodSet podSet : gang.podSets()) {
            long most = Domains.largest(podSet, gang.levelsFor(podSet), room.nodes());
            if (podSet.closeness().mode() == Closeness.Mode.REQUIRED && most < podSet.count()) {
                return new Miss(
                        5,
                        (double) most / podSet.count(),
                        "room for all %d pods of pod set %s within one %s"
                                .formatted(
                                        podSet.count(),
                                        podSet.name(),
                                        podSet.closeness().level()),
                        Long.toString(most));
            }
        }
        return new Miss(NOT_ALL_AT_ONCE, 0, "room for all pod sets at once, each within its topology", "");
    }

    private static Miss miss(Packing.Shortfall shortfall, Room room) {
        PodSet podSet = shortfall.podSet();
        PodShape shape = podSet.shape();
        if (room.nodes().isEmpty()) {
            return new Miss(0, 0, "a schedulable node", "");
        }
        List<NodeRoom> selected = room.nodes().stream().filter(shape::selects).toList();
        if (selected.isEmpty()) {
            return new Miss(1, 0, "a node that matches " + constraints(shape), "");
        }
        List<NodeRoom> allowed = selected.stream().filter(shape::mayRunOn).toList();
        if (allowed.isEmpty()) {
            NodeTaint taint = shape.repelledBy(selected.get(0).taints()).orElseThrow();
            return new Miss(2, 0, "a node whose taints the pods tolerate", taint.toString());
        }
        Resources need = shape.footprint();
        NodeRoom nearest =
                Collections.max(allowed, Comparator.comparingDouble(node -> share(node, need, scarcest(node, need))));
        if (nearest.free().holds(need) == 0) {
            String resource = scarcest(nearest, need);
            return new Miss(
                    3,
                    share(nearest, need, resource),
                    "a node with %s free %s".formatted(Quantities.format(resource, need.get(resource)), resource),
                    Quantities.round(resource, nearest.free().get(resource)));
        }
        return new Miss(
                4,
                (double) shortfall.placed() / podSet.count(),
                "room for all %d pods of pod set %s%s"
                        .formatted(
                                podSet.count(),
                                podSet.name(),
                                podSet.resident().equals(Resident.ANYONE) ? "" : " with their anti-affinity"),
                String.valueOf(shortfall.placed()));
    }

    private static String scarcest(NodeRoom node, Resources need) {
        return Collections.min(need.names(), Comparator.comparingDouble(resource -> share(node, need, resource)));
    }

    private static double share(NodeRoom node, Resources need, String resource) {
        return (double) node.free().get(resource) / need.get(resource);
    }

    private static String constraints(PodShape shape) {
        List<String> parts = new ArrayList<>();
        shape.nodeSelector().forEach((key, value) -> parts.add(key + "=" + value));
        if (!shape.nodeName().isEmpty()) {
            parts.add("nodeName " + shape.nodeName());
        }
        if (!shape.affinity().isEmpty()) {
            parts.add("the required node affinity");
        }
        return String.join(" and ", parts);
    }
}
