package fairlead.agent.core.cluster;

import fairlead.api.kube.Meta;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;

/** The namespaces that can take a copy, and what the manager was last told of them. */
public final class ActiveNamespaces {
    private final Set<String> open = new TreeSet<>();
    private List<String> told = List.of();
    private boolean inView;
    private boolean changed;

    public void stored(JsonNode namespace) {
        Meta meta = Meta.of(namespace);
        changed |= meta.deleting() ? open.remove(meta.name()) : open.add(meta.name());
    }

    public void deleted(String name) {
        changed |= open.remove(name);
    }

    public void setInView(boolean now) {
        changed |= now != inView;
        inView = now;
    }

    /** None while they are out of view: a partial or stale list would turn jobs away for no reason. */
    public List<String> takeAll() {
        changed = false;
        told = inView ? List.copyOf(open) : List.of();
        return told;
    }

    public Optional<List<String>> takeChange() {
        List<String> before = told;
        return changed && !takeAll().equals(before) ? Optional.of(told) : Optional.empty();
    }
}
