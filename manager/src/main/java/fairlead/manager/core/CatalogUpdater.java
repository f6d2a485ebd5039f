package fairlead.manager.core;

import fairlead.api.devices.ClaimTemplate;
import fairlead.api.devices.DeviceTypes;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.Message;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.core.status.StoredUsage;
import fairlead.manager.core.workers.WantedNamespaces;
import fairlead.manager.core.workers.Worker;
import fairlead.manager.core.workers.WorkerRegistry;
import fairlead.manager.core.workloads.WorkloadCache;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.queues.WorkerProfile;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.queue.PastUsage;
import fairlead.manager.scheduler.snapshot.Snapshot;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * Takes in the hub's objects other than jobs, Workloads and pods. It keeps the {@link QueueCatalog} and the scheduler's
 * queues up to date with them, and has the workloads revisited that a change can affect.
 */
final class CatalogUpdater {
    private final ObjectCache objects;
    private final Scheduler scheduler;
    private final WorkloadCache workloads;
    private final WorkerRegistry workers;
    private final WantedNamespaces namespaces = new WantedNamespaces();
    private QueueCatalog catalog;
    private Map<ObjectKey, Boolean> hubLocalByQueue = Map.of();

    /** ClusterQueues depend on the names and labels of WorkerClusters, and on nothing else in them. */
    private boolean workerLabelsChanged;

    private boolean localQueuesChanged;

    private boolean kindsChanged;

    /** Of the objects that any workload may depend on, such as ClusterQueues and priority classes, the types that have changed. */
    private final Set<ResourceType> changedTypes = new HashSet<>();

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
        readPastUsageAnew();
    }

    /** The next refresh takes each LocalQueue's past usage from its status, where the last leader has kept it. */
    void readPastUsageAnew() {
        catalog.policy().admissionFairSharing().map(PastUsage::new).ifPresent(scheduler::setPastUsage);
        localQueuesChanged = true;
    }

    QueueCatalog catalog() {
        return catalog;
    }

    Map<ObjectKey, Boolean> hubLocalByQueue() {
        return hubLocalByQueue;
    }

    /** The orders that tell workers of the namespaces which they lack. */
    List<Effect> wantNamespaces() {
        return namespaces.tick(workers.all(), catalog);
    }

    void kindsChanged() {
        kindsChanged = true;
    }

    void observe(Change change) {
        ResourceType type = change.type();
        if (type.equals(HubTypes.WORKER_CLUSTER)) {
            observeWorker(change);
        } else if (isOfUse(type) && objects.apply(change)) {
            if (type.equals(ResourceType.NAMESPACE)) {
                workloads.revisitNamespace(change.key().name());
                namespaces.outdate();
            } else if (type.equals(DeviceTypes.TEMPLATE)) {
                revisitClaimants(change.key());
            } else if (type.equals(HubTypes.LOCAL_QUEUE) || type.equals(HubTypes.LIMIT_RANGE)) {
                workloads.revisitNamespace(change.key().namespace());
                localQueuesChanged |= type.equals(HubTypes.LOCAL_QUEUE);
            } else {
                changedTypes.add(type);
            }
        }
    }

    /** A worker's devices can change what pending workloads are charged, as the hub's own can. */
    void heard(Worker worker, Message message) {
        if (message instanceof Message.DeviceModels report
                && isOfUse(DeviceTypes.SLICE)
                && objects.setDeviceModels(worker.name, report.models())) {
            changedTypes.add(DeviceTypes.SLICE);
        }
    }

    /** Acts on the changes that were observed since the last refresh. Returns whether the catalog was replaced. */
    boolean refresh(JobKinds kinds) {
        boolean sharedObjectChanged = kindsChanged || !changedTypes.isEmpty();
        boolean isReplaced = sharedObjectChanged || workerLabelsChanged;
        if (isReplaced) {
            catalog = new QueueCatalog(objects, catalog.policy());
            scheduler.setQueues(catalog.activeQueues(), catalog.trees());
        }
        if (sharedObjectChanged || localQueuesChanged) {
            hubLocalByQueue = catalog.hubLocalByQueue();
            workers.orphans().localQueuesChanged();
        }
        if (isReplaced || localQueuesChanged) {
            namespaces.outdate();
        }
        if (localQueuesChanged && catalog.policy().admissionFairSharing().isPresent()) {
            Snapshot snapshot = scheduler.snapshot();
            scheduler.setPastUsage(snapshot.pastUsage()
                    .following(StoredUsage.of(
                            objects.list(HubTypes.LOCAL_QUEUE),
                            snapshot.pending().now())));
        }
        if (kindsChanged || changedTypes.stream().anyMatch(type -> isReferenced(type, kinds))) {
            workloads.reread(kinds, objects);
        }
        if (sharedObjectChanged) {
            workloads.catalogChanged();
        }
        workerLabelsChanged = false;
        localQueuesChanged = false;
        kindsChanged = false;
        changedTypes.clear();
        return isReplaced;
    }

    /** Some controllers make a template for each job, which must not cost the namespace's other jobs a reconcile. */
    private void revisitClaimants(ObjectKey template) {
        workloads
                .in(template.namespace())
                .flatMap(entry -> Stream.ofNullable(entry.workload()))
                .filter(workload -> workload.spec().podSets().stream()
                        .flatMap(podSet -> Stream.ofNullable(podSet.template()))
                        .anyMatch(pod -> ClaimTemplate.namedBy(pod.path("spec")).containsValue(template.name())))
                .forEach(workload -> workloads.revisit(workload.meta().key()));
    }

    /** Without a mapping no claim is admitted, so devices that come and go need not disturb the queues. */
    private boolean isOfUse(ResourceType type) {
        return !type.equals(DeviceTypes.SLICE)
                || !catalog.policy().devices().all().isEmpty();
    }

    private static boolean isReferenced(ResourceType type, JobKinds kinds) {
        return kinds.all().stream().anyMatch(kind -> kind.referencedTypes().contains(type));
    }

    /** The registry revisits the workloads on the cluster. Pending workloads are the scheduler's to reconsider. */
    private void observeWorker(Change change) {
        Optional<ObjectNode> before = objects.get(change.type(), change.key());
        objects.apply(change);
        Optional<ObjectNode> after = objects.get(change.type(), change.key());
        workerLabelsChanged |= !before.map(Meta::of)
                .map(WorkerProfile::labelsOf)
                .equals(after.map(Meta::of).map(WorkerProfile::labelsOf));
        after.ifPresentOrElse(
                workers::registered, () -> workers.unregistered(change.key().name()));
    }
}
