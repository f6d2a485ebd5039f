package fairlead.manager.scheduler.nodes;

import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.PodSetTopologyRequest;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A way to put a whole workload on one cluster.
 *
 * @param podSets each restricted to its domain
 * @param domains by pod set, the labels of the rack or block chosen for it
 * @param slack by how many levels, in all, the pod sets are further apart than they would prefer
 */
public record Fit(
        String cluster,
        List<PodSet> podSets,
        Map<String, Map<String, String>> domains,
        NodeAssignment nodes,
        int slack) {
    public static Optional<Fit> on(Gang written, NodeSnapshot room) {
        Gang gang = written.on(room);
        if (!gang.hasCapacityIn(room)) {
            return Optional.empty();
        }
        if (gang.isPlain()) {
            return Optional.of(new Fit(
                    room.cluster(),
                    gang.podSets(),
                    Map.of(),
                    Packing.of(gang.podSets(), room).nodes(),
                    0));
        }
        boolean hasPreference = gang.podSets().stream()
                .anyMatch(podSet -> podSet.topologyRequest().mode() == PodSetTopologyRequest.Mode.PREFERRED);
        // A preferred domain may take the only room that another pod set has.
        return on(gang, room, true).or(() -> hasPreference ? on(gang, room, false) : Optional.empty());
    }

    /** Puts the pods on their nodes. */
    public void occupy(NodeDraft draft) {
        for (PodSet podSet : podSets) {
            nodes.of(podSet.name())
                    .forEach((node, pods) -> draft.change(node, before -> Packing.put(podSet, pods, before)));
        }
    }

    /** Whether {@link Rooms#bestWithLeastGrowth} would find a fit on this cluster. */
    public static boolean existsWithOrWithoutGrowth(Gang gang, NodeSnapshot room) {
        return exists(gang, room) || (room.canGrow() && exists(gang, room.withoutPlannedNodes()));
    }

    /** Whether pods on other nodes than its own bear on the fit. */
    public boolean dependsOnOtherNodesOf(NodeSnapshot room) {
        return podSets.stream().anyMatch(podSet -> DomainFilter.isNeeded(podSet, room));
    }

    /** Whether every pod can still land on the node that this fit gives it. */
    public boolean holdsOn(NodeSnapshot room) {
        return Packing.onto(new NodeDraft(room), podSets, nodes).nodes().equals(nodes);
    }

    /** Whether {@link #on} would find a fit. No nodes are chosen where a count settles it. */
    public static boolean exists(Gang gang, NodeSnapshot room) {
        return gang.hasCapacityIn(room)
                && (gang.on(room).isPlain() || on(gang, room).isPresent());
    }

    private static Optional<Fit> on(Gang gang, NodeSnapshot room, boolean heedPreferences) {
        NodeDraft left = new NodeDraft(room);
        Map<String, Map<String, String>> domains = new HashMap<>();
        NodeAssignment assigned = NodeAssignment.NONE;
        int slack = 0;
        for (PodSet podSet : neediestFirst(gang)) {
            List<String> levels = gang.levelsFor(podSet);
            boolean required = podSet.topologyRequest().mode() == PodSetTopologyRequest.Mode.REQUIRED;
            Map<String, String> domain = required
                    ? TopologyDomains.tightest(podSet, levels, left.build())
                    : heedPreferences ? TopologyDomains.narrowest(podSet, levels, left.build()) : Map.of();
            if (required && domain.isEmpty()) {
                return Optional.empty();
            }
            slack += levels.size() - domain.size();
            if (!domain.isEmpty()) {
                Packing packed = Packing.onto(left, List.of(podSet.within(domain)), NodeAssignment.NONE);
                assigned = assigned.and(packed.nodes());
                domains.put(podSet.name(), domain);
            }
        }
        List<PodSet> held = gang.podSets().stream()
                .map(podSet -> domains.containsKey(podSet.name()) ? podSet.within(domains.get(podSet.name())) : podSet)
                .toList();
        Packing all = Packing.onto(new NodeDraft(room), held, assigned);
        return all.fits() ? Optional.of(new Fit(room.cluster(), held, domains, all.nodes(), slack)) : Optional.empty();
    }

    /** The pod sets that ask for a domain: those that require one before those that prefer one, and larger ones first. */
    private static List<PodSet> neediestFirst(Gang gang) {
        return gang.podSets().stream()
                .filter(podSet -> !gang.levelsFor(podSet).isEmpty())
                .sorted(Comparator.comparing(
                                (PodSet podSet) -> podSet.topologyRequest().mode())
                        .thenComparingInt(PodSet::count)
                        .reversed())
                .toList();
    }
}
