package fairlead.manager.scheduler;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Every worker, and its room. */
final class Clusters {
    private final Map<String, Site> sites = new HashMap<>();
    private final Map<String, ClusterRoom> rooms = new HashMap<>();

    /** Returns whether it is news. */
    boolean put(Site site) {
        boolean isNews = !site.equals(sites.put(site.name(), site));
        if (isNews) {
            room(site.name()).setPools(site.pools(), site.avoidedPools());
        }
        return isNews;
    }

    /** Returns whether it was there. */
    boolean remove(String name) {
        room(name).clear();
        return sites.remove(name) != null;
    }

    Optional<Site> site(String name) {
        return Optional.ofNullable(sites.get(name));
    }

    /** For a question that must leave no trace. Good until this changes. */
    Clusters scratch() {
        Clusters copy = new Clusters();
        copy.sites.putAll(sites);
        rooms.forEach((name, room) -> copy.rooms.put(name, room.scratch()));
        return copy;
    }

    ClusterRoom room(String name) {
        return rooms.computeIfAbsent(name, ClusterRoom::new);
    }
}
