package fairlead.manager.core;

import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.manager.core.workers.WorkerRegistry;
import fairlead.manager.core.workloads.WorkloadCache;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.scheduler.Scheduler;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Takes in the hub's objects other than jobs, Workloads and pods. It keeps the {@link QueueCatalog} and the scheduler's
 * queues up to date with them, and has the workloads revisited that a change can affect.
 */
final class CatalogUpdater {
    private final ObjectCache objects;
    private final Scheduler scheduler;
    private final WorkloadCache workloads;
    private final WorkerRegistry workers;
    private QueueCatalog catalog;
    private Map<ObjectKey, Boolean> hubLocalByQueue = Map.of();

    private final Set<String> changedNamespaces = new TreeSet<>();
    private final Set<String> changedWorkers = new HashSet<>();
    private boolean localQueuesChanged;

    /** Whether an object has changed that any workload may depend on, such as a ClusterQueue or a priority class. */
    private boolean sharedObjectChanged;

    CatalogUpdater(
            ObjectCache objects,
            QueueingPolicy policy,
            Scheduler scheduler,
            WorkloadCache workloads,
            WorkerRegistry workers) {
        this.objects = objects;
        this.scheduler = scheduler;
        this.workloads = workloads;
        this.workers = workers;
        this.catalog = new QueueCatalog(objects, policy);
    }

    QueueCatalog catalog() {
        return catalog;
    }

    Map<ObjectKey, Boolean> hubLocalByQueue() {
        return hubLocalByQueue;
    }

    void kindsChanged() {
        sharedObjectChanged = true;
    }

    void observe(Change change) {
        ResourceType type = change.type();
        if (objects.apply(change)) {
            if (type.equals(HubTypes.WORKER_CLUSTER)) {
                changedWorkers.add(change.key().name());
            } else if (type.equals(ResourceType.NAMESPACE)) {
                changedNamespaces.add(change.key().name());
            } else if (type.equals(HubTypes.LOCAL_QUEUE) || type.equals(HubTypes.LIMIT_RANGE)) {
                changedNamespaces.add(change.key().namespace());
                localQueuesChanged |= type.equals(HubTypes.LOCAL_QUEUE);
            } else {
                sharedObjectChanged = true;
            }
        }
        // The registry revisits the workloads on the cluster. Pending workloads are the scheduler's to reconsider.
        if (type.equals(HubTypes.WORKER_CLUSTER) && change instanceof Change.Stored stored) {
            workers.registered(stored.object());
        } else if (type.equals(HubTypes.WORKER_CLUSTER)) {
            workers.unregistered(change.key().name());
        }
    }

    /** Acts on the changes that were observed since the last refresh. Returns whether the catalog was replaced. */
    boolean refresh(JobKinds kinds) {
        boolean isReplaced = sharedObjectChanged || !changedWorkers.isEmpty();
        if (isReplaced) {
            catalog = sharedObjectChanged
                    ? new QueueCatalog(objects, catalog.policy())
                    : catalog.withWorkers(changedWorkers);
            scheduler.setQueues(catalog.activeQueues(), catalog.trees());
        }
        if (sharedObjectChanged || localQueuesChanged) {
            hubLocalByQueue = catalog.hubLocalByQueue();
            workers.orphans().localQueuesChanged();
        }
        if (sharedObjectChanged) {
            workloads.reread(kinds, objects);
            workloads.revisitAll();
        }
        changedNamespaces.forEach(workloads::revisitNamespace);
        changedNamespaces.clear();
        changedWorkers.clear();
        localQueuesChanged = false;
        sharedObjectChanged = false;
        return isReplaced;
    }
}
