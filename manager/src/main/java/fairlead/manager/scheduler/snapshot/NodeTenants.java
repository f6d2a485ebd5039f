package fairlead.manager.scheduler.snapshot;

import fairlead.api.nodes.NodeInfo;
import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.memo.LastResult;
import fairlead.manager.scheduler.nodes.NodeDraft;
import fairlead.manager.scheduler.nodes.NodeSnapshot;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import java.util.Map;
import org.organicdesign.fp.collections.ImMap;
import org.organicdesign.fp.collections.PersistentHashMap;
import org.pcollections.ConsPStack;

/** By node, what the admitted workloads that are sure to end have bound there. Immutable. */
final class NodeTenants {
    static final NodeTenants NONE = new NodeTenants(PersistentHashMap.empty());

    /** {@code vacated} lives as long as the tenants stay, so only a node that has changed is computed again. */
    private record Tenants(ConsPStack<String> uids, Resources bound, LastResult<NodeInfo, NodeInfo> vacated) {
        static final Tenants NOBODY = new Tenants(ConsPStack.empty(), Resources.NONE, new LastResult<>());

        NodeInfo goneFrom(NodeInfo reported) {
            return vacated.get(reported, node -> node.withoutPodsOf(uids, bound));
        }
    }

    private final ImMap<String, Tenants> byNode;

    private NodeTenants(ImMap<String, Tenants> byNode) {
        this.byNode = byNode;
    }

    /** With a workload that joins, or without one that goes. */
    NodeTenants changed(AdmittedWorkload workload, boolean joins) {
        if (!workload.isSureToEnd()) {
            return this;
        }
        String uid = workload.occupancy().uid();
        ImMap<String, Tenants> next = byNode;
        for (Map.Entry<String, Resources> node : workload.occupancy().bound().entrySet()) {
            Tenants before = byNode.getOrDefault(node.getKey(), Tenants.NOBODY);
            Tenants after = joins
                    ? new Tenants(before.uids().plus(uid), before.bound().plus(node.getValue()), new LastResult<>())
                    : new Tenants(before.uids().minus(uid), before.bound().minus(node.getValue()), new LastResult<>());
            next = after.uids().isEmpty() ? next.without(node.getKey()) : next.assoc(node.getKey(), after);
        }
        return new NodeTenants(next);
    }

    /** The reported nodes without any of these workloads' pods. */
    NodeDraft goneFrom(NodeSnapshot reported) {
        NodeDraft draft = new NodeDraft(reported);
        for (int i = 0; i < reported.size(); i++) {
            Tenants tenants = byNode.get(reported.node(i).name());
            if (tenants != null) {
                draft.set(i, tenants.goneFrom(reported.node(i)));
            }
        }
        return draft;
    }
}
