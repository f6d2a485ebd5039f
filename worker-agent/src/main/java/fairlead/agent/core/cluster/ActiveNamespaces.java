package fairlead.agent.core.cluster;

import fairlead.api.kube.Meta;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;

/** The namespaces that can take a copy, and what the manager was last told of them. */
public final class ActiveNamespaces {
    private final Set<String> active = new TreeSet<>();
    private List<String> reported = List.of();
    private boolean inView;
    private boolean changed;

    public void stored(JsonNode namespace) {
        Meta meta = Meta.of(namespace);
        changed |= meta.deleting() ? active.remove(meta.name()) : active.add(meta.name());
    }

    public void deleted(String name) {
        changed |= active.remove(name);
    }

    public void setInView(boolean isWatched) {
        changed |= isWatched != inView;
        inView = isWatched;
    }

    /** Empty while the watch is down, since a partial or stale list would turn jobs away for no reason. */
    public List<String> takeAll() {
        changed = false;
        reported = inView ? List.copyOf(active) : List.of();
        return reported;
    }

    public Optional<List<String>> takeChange() {
        List<String> before = reported;
        return changed && !takeAll().equals(before) ? Optional.of(reported) : Optional.empty();
    }
}
