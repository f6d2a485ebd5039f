package fairlead.manager.scheduler.nodes;

import fairlead.api.nodes.PodSet;
import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.quota.Usage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Counts the places for each of a gang's pod sets while other workloads' pods are taken off the nodes and put back. It
 * is far cheaper than packing, and too few places prove that the gang does not fit. Scratch state for one search.
 */
public final class PlaceCount {
    private final NodeSnapshot nodes;
    private final List<ForPodSet> podSets = new ArrayList<>();

    public PlaceCount(Gang written, NodeSnapshot nodes) {
        Gang gang = written.on(nodes);
        this.nodes = nodes;
        for (int i = 0; i < gang.podSets().size(); i++) {
            podSets.add(new ForPodSet(gang.podSets().get(i), gang.demand(i)));
        }
    }

    /** {@code bound} has, by node, the resources that come free. */
    public void release(Map<String, Resources> bound) {
        change(bound, 1);
    }

    /** Undoes a {@link #release}. */
    public void takeBack(Map<String, Resources> bound) {
        change(bound, -1);
    }

    public boolean isEnough() {
        for (ForPodSet podSet : podSets) {
            if (podSet.missing > 0) {
                return false;
            }
        }
        return true;
    }

    private void change(Map<String, Resources> bound, int sign) {
        bound.forEach((name, resources) -> {
            int node = nodes.indexOf(name);
            podSets.forEach(podSet -> podSet.change(node, resources, sign));
        });
    }

    private final class ForPodSet {
        private final Demand demand;
        private final long mostPerNode;

        private final FreeColumn[] columns;
        private final Map<Integer, long[]> freeByNode = new HashMap<>();
        private long missing;

        ForPodSet(PodSet podSet, Demand demand) {
            this.demand = demand;
            mostPerNode = Packing.mostPerNode(podSet);

            columns = nodes.free(demand);
            missing = podSet.count() - nodes.countPlaces(demand, mostPerNode, Long.MAX_VALUE);
        }

        void change(int node, Resources resources, int sign) {
            if (node < 0 || !nodes.layout().allows(demand, node)) {
                return;
            }
            long[] free = freeByNode.computeIfAbsent(node, same -> {
                long[] now = new long[columns.length];
                Arrays.setAll(now, i -> columns[i].on(node));
                return now;
            });
            missing += places(free);
            for (int i = 0; i < free.length; i++) {
                free[i] = Math.max(0, Usage.sum(free[i], sign * resources.get(demand.resources[i])));
            }
            missing -= places(free);
        }

        private long places(long[] free) {
            long places = mostPerNode;
            for (int i = 0; i < free.length; i++) {
                places = Math.min(places, free[i] / demand.amounts[i]);
            }
            return places;
        }
    }
}
