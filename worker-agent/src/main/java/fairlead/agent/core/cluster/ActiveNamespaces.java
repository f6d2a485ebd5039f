package fairlead.agent.core.cluster;

import fairlead.api.kube.Change;
import fairlead.api.kube.Meta;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** The namespaces that can take a copy, and what the manager was last told of them. */
public final class ActiveNamespaces {
    private final Set<String> active = new TreeSet<>();
    private List<String> reported = List.of();
    private boolean watched;
    private boolean changed;

    public void observe(Change change) {
        boolean isActive = change instanceof Change.Stored stored
                && !Meta.of(stored.object()).deleting();
        changed |= isActive
                ? active.add(change.key().name())
                : active.remove(change.key().name());
    }

    public void setWatched(boolean isWatched) {
        changed |= isWatched != watched;
        watched = isWatched;
    }

    /** Empty while the watch is down, since a partial or stale list would turn jobs away for no reason. */
    public List<String> takeAll() {
        changed = false;
        reported = watched ? List.copyOf(active) : List.of();
        return reported;
    }

    public Optional<List<String>> takeChange() {
        List<String> before = reported;
        return changed && !takeAll().equals(before) ? Optional.of(reported) : Optional.empty();
    }
}
