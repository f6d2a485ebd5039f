package fairlead.manager.core.status;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;
import fairlead.api.resources.Quantities;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.IgnoredFields;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.Resolved;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.QuotaUsage;
import fairlead.manager.scheduler.quota.Usage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The statuses of ClusterQueues, LocalQueues and Cohorts, in Kueue's form. */
public final class QueueStatuses {
    private final ObjectCache shelf;
    private final QueueCatalog catalog;
    private final WorkloadCounts tallies;
    private final Instant now;
    private final QuotaUsage ledger;

    public QueueStatuses(ObjectCache shelf, QueueCatalog catalog, WorkloadCounts tallies, Instant now) {
        this.shelf = shelf;
        this.catalog = catalog;
        this.tallies = tallies;
        this.now = now;
        this.ledger = catalog.trees().open();
        catalog.trees()
                .queues()
                .forEach(queue -> ledger.add(
                        queue.name(),
                        tallies.of(ObjectKey.cluster(queue.name())).reserved()));
    }

    public List<DesiredStatus> all() {
        List<DesiredStatus> all = new ArrayList<>();
        shelf.list(HubTypes.CLUSTER_QUEUE).forEach(object -> all.add(clusterQueue(object)));
        shelf.list(HubTypes.LOCAL_QUEUE).forEach(object -> all.add(localQueue(object)));
        shelf.list(HubTypes.COHORT)
                .forEach(object -> all.add(withShare(
                        new DesiredStatus(HubTypes.COHORT, object, now),
                        ledger.shareOfCohort(ObjectKey.of(object).name()))));
        return all;
    }

    private DesiredStatus clusterQueue(ObjectNode object) {
        ObjectKey key = ObjectKey.of(object);
        DesiredStatus status = new DesiredStatus(HubTypes.CLUSTER_QUEUE, object, now)
                .condition(
                        "Active",
                        catalog.clusterQueue(key.name()).fault(),
                        new Problem("Ready", "Can admit new workloads"))
                .ignoring(IgnoredFields.inQueue(object, catalog));
        return withFigures(withShare(status, ledger.shareOfQueue(key.name())), key, key.name());
    }

    private DesiredStatus localQueue(ObjectNode object) {
        ObjectKey key = ObjectKey.of(object);
        String clusterQueue = catalog.clusterQueueOf(key);
        Resolved<ClusterQueueInfo> behind = catalog.clusterQueue(clusterQueue);
        boolean exists = shelf.get(HubTypes.CLUSTER_QUEUE, clusterQueue).isPresent();
        Optional<Problem> fault = catalog.whyStopped(key)
                .or(() -> (exists ? behind.withReason("ClusterQueueIsInactive") : behind).fault());
        DesiredStatus status = new DesiredStatus(HubTypes.LOCAL_QUEUE, object, now)
                .condition("Active", fault, new Problem("Ready", "Can submit new workloads"))
                .ignoring(IgnoredFields.in(HubTypes.LOCAL_QUEUE, object));
        return withFigures(status, key, clusterQueue);
    }

    private DesiredStatus withShare(DesiredStatus status, long share) {
        if (catalog.policy().rules().sharesFairly()) {
            status.fields().putObject("fairSharing").set("weightedShare", Json.number(share));
        } else {
            status.fields().remove("fairSharing");
        }
        return status;
    }

    private DesiredStatus withFigures(DesiredStatus status, ObjectKey queue, String clusterQueue) {
        WorkloadCounts.QueueCounts tally = tallies.of(queue);
        boolean showsBorrowing = queue.namespace().isEmpty();
        status.fields()
                .put("pendingWorkloads", tally.pending())
                .put("reservingWorkloads", tally.reserving())
                .put("admittedWorkloads", tally.admitted())
                .set("flavorsReservation", byFlavor(tally.reserved(), clusterQueue, showsBorrowing))
                .set("flavorsUsage", byFlavor(tally.used(), clusterQueue, showsBorrowing));
        return status;
    }

    private ArrayNode byFlavor(Usage usage, String clusterQueue, boolean showsBorrowing) {
        Map<String, Set<String>> listed = new LinkedHashMap<>();
        shelf.get(HubTypes.CLUSTER_QUEUE, clusterQueue).stream()
                .flatMap(queue -> queue.at("/spec/resourceGroups").valueStream())
                .flatMap(group -> group.path("flavors").valueStream())
                .forEach(flavor -> flavor.path("resources")
                        .forEach(quota -> listed.computeIfAbsent(
                                        Json.text(flavor.path("name")), first -> new TreeSet<>())
                                .add(Json.text(quota.path("name")))));
        ArrayNode flavors = Json.MAPPER.createArrayNode();
        listed.forEach((flavor, names) -> {
            ArrayNode resources = flavors.addObject().put("name", flavor).putArray("resources");
            for (String resource : names) {
                FlavorResource item = new FlavorResource(flavor, resource);
                ObjectNode entry = resources
                        .addObject()
                        .put("name", resource)
                        .put("total", Quantities.format(resource, usage.get(item)));
                if (showsBorrowing) {
                    entry.put(
                            "borrowed",
                            Quantities.format(resource, ledger.borrowed(clusterQueue, item, usage.get(item))));
                }
            }
        });
        return flavors;
    }
}
