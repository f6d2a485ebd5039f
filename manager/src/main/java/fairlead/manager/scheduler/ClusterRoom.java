package fairlead.manager.scheduler;

import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeRoom;
import fairlead.api.nodes.PodSet;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One cluster's reported nodes, less the pods that were sent there and are not bound yet. */
final class ClusterRoom {
    private final String name;
    private final Map<String, NodeRoom> reported = new TreeMap<>();
    private final Map<ObjectKey, List<PodSet>> promised = new LinkedHashMap<>();
    private @Nullable Room forecast;

    ClusterRoom(String name) {
        this.name = name;
    }

    void update(Collection<NodeRoom> nodes, Collection<String> removed) {
        nodes.forEach(node -> reported.put(node.name(), node));
        removed.forEach(reported::remove);
        forecast = null;
    }

    void clear() {
        reported.clear();
        forecast = null;
    }

    Collection<NodeRoom> reported() {
        return Collections.unmodifiableCollection(reported.values());
    }

    void promise(ObjectKey workload, List<PodSet> unbound) {
        List<PodSet> before = unbound.isEmpty() ? promised.remove(workload) : promised.put(workload, unbound);
        if (before == null && forecast != null) {
            forecast = new Room(name, Packing.of(unbound, forecast.nodes()).nodes());
        } else if (!unbound.equals(before)) {
            forecast = null;
        }
    }

    /** Where promised pods will land is not known, so they are packed anew whenever the nodes change. */
    Room forecast() {
        if (forecast == null) {
            List<NodeRoom> nodes = List.copyOf(reported.values());
            for (List<PodSet> unbound : promised.values()) {
                nodes = Packing.of(unbound, nodes).nodes();
            }
            forecast = new Room(name, nodes);
        }
        return forecast;
    }
}
