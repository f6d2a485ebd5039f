package fairlead.e2e.backend;

import fairlead.sandbox.Fleet;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Counts the pods that the workers create in a namespace from now on, where there is no audit log to ask. */
public final class PodHistory implements ResourceEventHandler<Pod>, AutoCloseable {
    private final Set<String> uids = ConcurrentHashMap.newKeySet();
    private final List<SharedIndexInformer<Pod>> informers;

    public PodHistory(List<Fleet.Worker> workers, String namespace) {
        informers = workers.stream()
                .map(worker -> worker.client().pods().inNamespace(namespace).inform(this))
                .toList();
    }

    public int count() {
        return uids.size();
    }

    @Override
    public void onAdd(Pod pod) {
        uids.add(pod.getMetadata().getUid());
    }

    @Override
    public void onUpdate(Pod before, Pod after) {
        onAdd(after);
    }

    @Override
    public void onDelete(Pod pod, boolean stateUnknown) {}

    @Override
    public void close() {
        informers.forEach(SharedIndexInformer::close);
    }
}
