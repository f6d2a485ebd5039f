package fairlead.manager.scheduler;

import fairlead.api.nodes.NodeRoom;
import fairlead.api.worker.PlacementRules;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Every worker, and its room. */
final class Clusters {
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
    private final Map<String, Site> sites = new HashMap<>();
    private final Map<String, ClusterRoom> rooms = new HashMap<>();
    private final Map<Question, Shortlist> shortlists = new HashMap<>();
    private long loosenings;

    Clusters() {
        this(new Demands());
    }

    private Clusters(Demands demands) {
        this.demands = demands;
    }

    /** Returns whether it is news. */
    boolean put(Site site) {
        Site before = sites.put(site.name(), site);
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
    boolean remove(String name) {
        clear(name);
        return sites.remove(name) != null;
    }

    void clear(String name) {
        room(name).clear();
        shortlists.clear();
    }

    /** Returns whether more has changed than the pods on the nodes. */
    boolean update(String name, Collection<NodeRoom> nodes, Collection<String> removed) {
        loosen(name);
        boolean reshaped = room(name).update(nodes, removed);
        if (reshaped) {
            shortlists.clear();
        }
        return reshaped;
    }

    /** Notes that a job which did not fit a cluster may do so now. */
    void loosen(String name) {
        room(name).loosen(++loosenings);
    }

    /** How often that has been noted, of any cluster. */
    long loosenings() {
        return loosenings;
    }

    Optional<Site> site(String name) {
        return Optional.ofNullable(sites.get(name));
    }

    /** Not yet in the order of their load: see {@link Shortlist#bestFirst}. */
    Shortlist shortlist(Claim.Need need, List<String> clusters, boolean lastResort) {
        if (shortlists.size() >= MAX_SHORTLISTS) {
            shortlists.clear();
        }
        return shortlists.computeIfAbsent(
                new Question(clusters, need.kind(), need.namespace(), need.rules(), need.avoided(), lastResort),
                first -> Shortlist.of(need, clusters, this, lastResort));
    }

    /** For a question that must leave no trace. Good until this changes. */
    Clusters scratch() {
        Clusters copy = new Clusters(demands);
        copy.sites.putAll(sites);
        rooms.forEach((name, room) -> copy.rooms.put(name, room.scratch()));
        return copy;
    }

    ClusterRoom room(String name) {
        return rooms.computeIfAbsent(name, first -> new ClusterRoom(name, demands));
    }
}
