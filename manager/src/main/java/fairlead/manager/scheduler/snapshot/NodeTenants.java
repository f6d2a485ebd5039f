package fairlead.manager.scheduler.snapshot;

import fairlead.api.nodes.NodeInfo;
import fairlead.manager.scheduler.nodes.NodeDraft;
import fairlead.manager.scheduler.nodes.NodeSnapshot;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A cluster's nodes without the pods of the jobs that are sure to end. Only a node that has changed is worked out again. */
final class NodeTenants {
    private final Map<String, List<AdmittedWorkload>> byNode = new HashMap<>();
    private final Set<String> stale = new HashSet<>();
    private final NodeDraft draft;

    NodeTenants(NodeSnapshot reported, Collection<AdmittedWorkload> holders) {
        draft = new NodeDraft(reported);
        holders.forEach(this::add);
    }

    static boolean takes(AdmittedWorkload holder) {
        return holder.isLeaving() || holder.occupancy().canBeEvicted();
    }

    void add(AdmittedWorkload holder) {
        if (takes(holder)) {
            for (String node : holder.occupancy().bound().keySet()) {
                byNode.computeIfAbsent(node, first -> new ArrayList<>(2)).add(holder);
                stale.add(node);
            }
        }
    }

    void remove(AdmittedWorkload holder) {
        for (String node : holder.occupancy().bound().keySet()) {
            byNode.computeIfPresent(node, (name, here) -> {
                here.removeIf(other -> other.key().equals(holder.key()));
                return here.isEmpty() ? null : here;
            });
            stale.add(node);
        }
    }

    void changed(String node) {
        stale.add(node);
    }

    /** {@code reported} has the same machines as when this was made. */
    NodeSnapshot of(NodeSnapshot reported) {
        for (String name : stale) {
            int index = reported.indexOf(name);
            if (index >= 0) {
                NodeInfo node = reported.node(index);
                for (AdmittedWorkload holder : byNode.getOrDefault(name, List.of())) {
                    node = holder.goneFrom(node);
                }
                draft.set(index, node);
            }
        }
        stale.clear();
        return draft.room();
    }
}
