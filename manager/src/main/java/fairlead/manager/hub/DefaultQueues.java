package fairlead.manager.hub;

import fairlead.agent.io.Kube;
import fairlead.agent.io.Watch;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.webhook.DefaultQueue;
import io.vertx.core.Context;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The namespaces whose unlabelled jobs are queued. Use from one Vert.x context. */
public final class DefaultQueues {
    private final Set<String> exempt;
    private final Set<String> namespaces = new HashSet<>();
    private boolean listed;

    /** Jobs that keep the cluster or the manager going must never wait for the manager. */
    public DefaultQueues(String managerNamespace) {
        this.exempt = Set.copyOf(List.of("kube-system", managerNamespace));
    }

    public void watch(Kube hub, Context context) {
        hub.watch(Watch.Scope.all(HubTypes.LOCAL_QUEUE), change -> context.runOnContext(unused -> apply(change)))
                .listed()
                .onSuccess(all -> markListed());
    }

    /** Empty until every LocalQueue has been seen. */
    public Optional<Set<String>> namespaces() {
        return listed ? Optional.of(Set.copyOf(namespaces)) : Optional.empty();
    }

    public boolean isExempt(String namespace) {
        return exempt.contains(namespace);
    }

    void markListed() {
        listed = true;
    }

    void apply(Change change) {
        ObjectKey queue = change.key();
        if (!queue.name().equals(DefaultQueue.NAME) || exempt.contains(queue.namespace())) {
            return;
        }
        if (change instanceof Change.Stored) {
            namespaces.add(queue.namespace());
        } else {
            namespaces.remove(queue.namespace());
        }
    }
}
