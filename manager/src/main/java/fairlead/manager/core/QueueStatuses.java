package fairlead.manager.core;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;
import fairlead.api.resources.Quantities;
import fairlead.manager.queues.Catalog;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.Resolved;
import fairlead.manager.queues.Shelf;
import fairlead.manager.queues.Unhonoured;
import fairlead.manager.scheduler.QuotaQueue;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The statuses of ClusterQueues and LocalQueues, in Kueue's form. */
record QueueStatuses(Shelf shelf, Catalog catalog, Tallies tallies, Instant now) {
    List<Status> all() {
        return Stream.concat(
                        shelf.list(HubTypes.CLUSTER_QUEUE).stream().map(this::clusterQueue),
                        shelf.list(HubTypes.LOCAL_QUEUE).stream().map(this::localQueue))
                .toList();
    }

    private Status clusterQueue(ObjectNode object) {
        ObjectKey key = ObjectKey.of(object);
        Resolved<QuotaQueue> queue = catalog.clusterQueue(key.name());
        List<String> ignored = new ArrayList<>(Unhonoured.in(HubTypes.CLUSTER_QUEUE, object));
        flavors(key.name())
                .forEach(flavor -> ignored.addAll(
                        Unhonoured.inReferenced(HubTypes.FLAVOR, Json.text(flavor.path("name")), shelf)));
        Status status = new Status(HubTypes.CLUSTER_QUEUE, object, now)
                .condition("Active", queue.fault(), new Problem("Ready", "Can admit new workloads"))
                .ignoring(ignored);
        return withFigures(status, tallies.of(key), key.name());
    }

    private Status localQueue(ObjectNode object) {
        ObjectKey key = ObjectKey.of(object);
        String clusterQueue = catalog.clusterQueueOf(key);
        Resolved<QuotaQueue> behind = catalog.clusterQueue(clusterQueue);
        boolean exists = shelf.get(HubTypes.CLUSTER_QUEUE, clusterQueue).isPresent();
        Optional<Problem> fault =
                catalog.stop(key).or(() -> (exists ? behind.orBlame("ClusterQueueIsInactive") : behind).fault());
        Status status = new Status(HubTypes.LOCAL_QUEUE, object, now)
                .condition("Active", fault, new Problem("Ready", "Can submit new workloads"))
                .ignoring(Unhonoured.in(HubTypes.LOCAL_QUEUE, object));
        return withFigures(status, tallies.of(key), clusterQueue);
    }

    private Status withFigures(Status status, Tallies.Tally tally, String clusterQueue) {
        Map<String, Map<String, String>> totals = new LinkedHashMap<>();
        for (JsonNode flavor : flavors(clusterQueue)) {
            String name = Json.text(flavor.path("name"));
            for (JsonNode quota : flavor.path("resources")) {
                String resource = Json.text(quota.path("name"));
                totals.computeIfAbsent(name, first -> new TreeMap<>())
                        .put(
                                resource,
                                Quantities.format(
                                        resource, tally.usage().of(name).get(resource)));
            }
        }
        ArrayNode usage = Json.MAPPER.createArrayNode();
        totals.forEach((flavor, byResource) -> {
            ArrayNode resources = usage.addObject().put("name", flavor).putArray("resources");
            byResource.forEach((resource, total) ->
                    resources.addObject().put("name", resource).put("total", total));
        });
        // Quota and cluster are granted together, so whatever has reserved is admitted.
        status.fields()
                .put("pendingWorkloads", tally.pending())
                .put("reservingWorkloads", tally.admitted())
                .put("admittedWorkloads", tally.admitted())
                .set("flavorsReservation", usage)
                .set("flavorsUsage", usage);
        return status;
    }

    private List<JsonNode> flavors(String clusterQueue) {
        return shelf.get(HubTypes.CLUSTER_QUEUE, clusterQueue).stream()
                .flatMap(queue -> queue.at("/spec/resourceGroups").valueStream())
                .flatMap(group -> group.path("flavors").valueStream())
                .toList();
    }
}
