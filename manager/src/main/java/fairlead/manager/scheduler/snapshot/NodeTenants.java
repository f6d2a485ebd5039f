package fairlead.manager.scheduler.snapshot;

import fairlead.api.nodes.NodeInfo;
import fairlead.manager.scheduler.memo.LastResult;
import fairlead.manager.scheduler.nodes.NodeDraft;
import fairlead.manager.scheduler.nodes.NodeSnapshot;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.organicdesign.fp.collections.ImMap;
import org.organicdesign.fp.collections.PersistentHashMap;

/** By node, the admitted workloads that have pods bound there and are sure to end. Immutable. */
final class NodeTenants {
    static final NodeTenants NONE = new NodeTenants(PersistentHashMap.empty());

    /** {@code vacated} lives as long as the tenants stay, so only a node that has changed is computed again. */
    private record Tenants(List<AdmittedWorkload> workloads, LastResult<NodeInfo, NodeInfo> vacated) {
        NodeInfo goneFrom(NodeInfo reported) {
            return vacated.get(reported, same -> {
                NodeInfo node = reported;
                for (AdmittedWorkload workload : workloads) {
                    node = workload.goneFrom(node);
                }
                return node;
            });
        }
    }

    private final ImMap<String, Tenants> byNode;

    private NodeTenants(ImMap<String, Tenants> byNode) {
        this.byNode = byNode;
    }

    NodeTenants plus(AdmittedWorkload workload) {
        return changed(workload, tenants -> tenants.add(workload));
    }

    NodeTenants minus(AdmittedWorkload workload) {
        return changed(
                workload, tenants -> tenants.removeIf(other -> other.key().equals(workload.key())));
    }

    /** The reported nodes without any of these workloads' pods. */
    NodeDraft goneFrom(NodeSnapshot reported) {
        NodeDraft draft = new NodeDraft(reported);
        for (NodeInfo node : reported.existingNodes()) {
            Tenants tenants = byNode.get(node.name());
            if (tenants != null) {
                draft.change(node.name(), tenants::goneFrom);
            }
        }
        return draft;
    }

    private NodeTenants changed(AdmittedWorkload workload, Consumer<List<AdmittedWorkload>> change) {
        if (!workload.isSureToEnd()) {
            return this;
        }
        ImMap<String, Tenants> next = byNode;
        for (String node : workload.occupancy().bound().keySet()) {
            Tenants before = byNode.get(node);
            List<AdmittedWorkload> after = new ArrayList<>(before == null ? List.of() : before.workloads());
            change.accept(after);
            next = after.isEmpty()
                    ? next.without(node)
                    : next.assoc(node, new Tenants(List.copyOf(after), new LastResult<>()));
        }
        return new NodeTenants(next);
    }
}
