package fairlead.manager.scheduler.snapshot;

import fairlead.api.nodes.NodeInfo;
import fairlead.api.worker.PlacementRules;
import fairlead.manager.scheduler.nodes.Demands;
import fairlead.manager.scheduler.workload.Avoidance;
import fairlead.manager.scheduler.workload.Claim;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Every worker, and its room. */
public final class FleetSnapshot {
    private static final int MAX_SHORTLISTS = 4096;

    /** All that a shortlist depends on, apart from the clusters themselves and how busy they are. */
    private record Question(
            List<String> clusters,
            String kind,
            String namespace,
            PlacementRules rules,
            Map<String, Avoidance> avoided,
            boolean lastResort) {}

    private final Demands demands;
    private final Map<String, ClusterInfo> sites = new HashMap<>();
    private final Map<String, ClusterSnapshot> rooms = new HashMap<>();
    private final Map<Question, CandidateClusters> shortlists = new HashMap<>();
    private long loosenings;

    public FleetSnapshot() {
        this(new Demands());
    }

    private FleetSnapshot(Demands demands) {
        this.demands = demands;
    }

    /** Returns whether it is news. */
    public boolean put(ClusterInfo site) {
        ClusterInfo before = sites.put(site.name(), site);
        if (site.equals(before)) {
            return false;
        }
        if (before == null
                || !before.pools().equals(site.pools())
                || !before.avoidedPools().equals(site.avoidedPools())) {
            room(site.name()).setPools(site.pools(), site.avoidedPools());
        }
        shortlists.clear();
        return true;
    }

    /** Returns whether it was there. */
    public boolean remove(String name) {
        clear(name);
        return sites.remove(name) != null;
    }

    public void clear(String name) {
        room(name).clear();
        shortlists.clear();
    }

    /** Returns whether more has changed than the pods on the nodes. */
    public boolean update(String name, Collection<NodeInfo> nodes, Collection<String> removed) {
        loosen(name);
        boolean reshaped = room(name).update(nodes, removed);
        if (reshaped) {
            shortlists.clear();
        }
        return reshaped;
    }

    /** Notes that a job which did not fit a cluster may do so now. */
    public void loosen(String name) {
        room(name).loosen(++loosenings);
    }

    /** How often that has been noted, of any cluster. */
    public long loosenings() {
        return loosenings;
    }

    public Optional<ClusterInfo> site(String name) {
        return Optional.ofNullable(sites.get(name));
    }

    /** Not yet in the order of their load: see {@link CandidateClusters#bestFirst}. */
    CandidateClusters shortlist(Claim.Requirements need, List<String> clusters, boolean lastResort) {
        if (shortlists.size() >= MAX_SHORTLISTS) {
            shortlists.clear();
        }
        return shortlists.computeIfAbsent(
                new Question(clusters, need.kind(), need.namespace(), need.rules(), need.avoided(), lastResort),
                first -> CandidateClusters.of(need, clusters, this, lastResort));
    }

    /** For a question that must leave no trace. Good until this changes. */
    public FleetSnapshot scratch() {
        FleetSnapshot copy = new FleetSnapshot(demands);
        copy.sites.putAll(sites);
        rooms.forEach((name, room) -> copy.rooms.put(name, room.scratch()));
        return copy;
    }

    public ClusterSnapshot room(String name) {
        return rooms.computeIfAbsent(name, first -> new ClusterSnapshot(name, demands));
    }
}
