package fairlead.manager.scheduler;

import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeRoom;
import fairlead.api.resources.Resources;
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
final class Handover {
    static final Handover NONE = new Handover(Map.of());

    private final Map<ObjectKey, Holder> leavers;
    private final Map<String, Map<String, Resources>> boundByCluster = new HashMap<>();

    private Handover(Map<ObjectKey, Holder> leavers) {
        this.leavers = leavers;
        for (Holder leaver : leavers.values()) {
            Map<String, Resources> byNode = boundByCluster.computeIfAbsent(leaver.cluster(), first -> new TreeMap<>());
            leaver.standing().bound().forEach((node, taken) -> byNode.merge(node, taken, Resources::plus));
        }
    }

    static Handover to(Collection<Earmarks.Earmark> earmarks, Holders holders) {
        Map<ObjectKey, Holder> leavers = new HashMap<>();
        for (Earmarks.Earmark earmark : earmarks) {
            holders.leavingAmong(earmark.awaited()).forEach(leaver -> leavers.put(leaver.key(), leaver));
        }
        return leavers.isEmpty() ? NONE : new Handover(leavers);
    }

    boolean isEmpty() {
        return leavers.isEmpty();
    }

    Set<ObjectKey> workloads() {
        return leavers.keySet();
    }

    void removeFrom(Ledger ledger) {
        leavers.values().forEach(leaver -> ledger.remove(leaver.queue(), leaver.usage()));
    }

    /** What these fits leave of a room once the leavers have gone, but on no node more than is free already. */
    Room left(Room room, List<Fit> setAside) {
        Map<String, Resources> bound = boundByCluster.getOrDefault(room.cluster(), Map.of());
        if (bound.isEmpty()) {
            return room.occupiedBy(setAside);
        }
        Draft vacated = new Draft(room);
        bound.forEach((name, taken) ->
                vacated.change(name, node -> node.with(node.free().plus(taken), node.residents())));
        setAside.forEach(fit -> fit.occupy(vacated));
        for (String name : bound.keySet()) {
            vacated.change(name, node -> noFreerThan(room.node(room.indexOf(name)), node));
        }
        return vacated.room();
    }

    private static NodeRoom noFreerThan(NodeRoom limit, NodeRoom node) {
        return node.less(node.free().minus(limit.free()));
    }
}
