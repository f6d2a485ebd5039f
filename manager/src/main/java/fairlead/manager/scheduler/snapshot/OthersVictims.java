package fairlead.manager.scheduler.snapshot;

import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.nodes.Fit;
import fairlead.manager.scheduler.nodes.NodeDraft;
import fairlead.manager.scheduler.nodes.NodeSnapshot;
import fairlead.manager.scheduler.quota.QuotaUsage;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import fairlead.manager.scheduler.workload.AdmittedWorkloads;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The workloads that are still making way for other preemptors. Each is counted twice: once in what it holds, and once
 * in its preemptor's earmark. A job that counted both would wait for everyone's victims, and not only for its own.
 */
public final class OthersVictims {
    static final OthersVictims NONE = new OthersVictims(Map.of());

    private final Map<ObjectKey, AdmittedWorkload> leavers;
    private final Map<String, Map<String, Resources>> boundByCluster = new HashMap<>();

    private OthersVictims(Map<ObjectKey, AdmittedWorkload> leavers) {
        this.leavers = leavers;
        for (AdmittedWorkload leaver : leavers.values()) {
            Map<String, Resources> byNode = boundByCluster.computeIfAbsent(leaver.cluster(), first -> new TreeMap<>());
            leaver.occupancy().bound().forEach((node, taken) -> byNode.merge(node, taken, Resources::plus));
        }
    }

    static OthersVictims to(Collection<Nominations.Nomination> earmarks, AdmittedWorkloads holders) {
        Map<ObjectKey, AdmittedWorkload> leavers = new HashMap<>();
        for (Nominations.Nomination earmark : earmarks) {
            holders.leavingAmong(earmark.awaited()).forEach(leaver -> leavers.put(leaver.key(), leaver));
        }
        return leavers.isEmpty() ? NONE : new OthersVictims(leavers);
    }

    public boolean isEmpty() {
        return leavers.isEmpty();
    }

    public Set<ObjectKey> workloads() {
        return leavers.keySet();
    }

    void removeFrom(QuotaUsage ledger) {
        leavers.values().forEach(leaver -> ledger.remove(leaver.queue(), leaver.usage()));
    }

    /** What these fits leave of a room once the leavers have gone, but on no node more than is free already. */
    NodeSnapshot left(NodeSnapshot room, List<Fit> setAside) {
        Map<String, Resources> bound = boundByCluster.getOrDefault(room.cluster(), Map.of());
        if (bound.isEmpty()) {
            return room.occupiedBy(setAside);
        }
        NodeDraft vacated = new NodeDraft(room);
        bound.forEach((name, taken) ->
                vacated.change(name, node -> node.with(node.free().plus(taken), node.residents())));
        setAside.forEach(fit -> fit.occupy(vacated));
        for (String name : bound.keySet()) {
            vacated.change(name, node -> noFreerThan(room.node(room.indexOf(name)), node));
        }
        return vacated.room();
    }

    private static NodeInfo noFreerThan(NodeInfo limit, NodeInfo node) {
        return node.less(node.free().minus(limit.free()));
    }
}
