package fairlead.cli.command.queues;

import fairlead.api.Names;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.resources.Quantities;
import fairlead.api.resources.Resources;
import fairlead.cli.client.Manifest;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** One queue over the whole fleet, with all its capacity as quota. The names are those of examples/queues.yaml. */
record StarterQueue(String clusterQueue, ObjectKey localQueue, List<JsonNode> workers) {
    static final String FLAVOR = "any-node";

    private static final String CONFIG = "all-workers";
    private static final String CHECK = "dispatch";

    /** The limits of Kueue's schemas, here and below. */
    private static final int MAX_LISTED_CLUSTERS = 20;

    private static final int MAX_RESOURCES = 64;

    List<Manifest> manifests() {
        ObjectNode check = cluster(HubTypes.CHECK, CHECK);
        check.putObject("spec")
                .put("controllerName", Names.MANAGED_BY)
                .putObject("parameters")
                .put("apiGroup", HubTypes.CONFIG.group())
                .put("kind", HubTypes.CONFIG.kind())
                .put("name", CONFIG);
        ObjectNode local = HubTypes.LOCAL_QUEUE.newObject(localQueue);
        local.putObject("spec").put("clusterQueue", clusterQueue);
        return List.of(
                new Manifest(HubTypes.FLAVOR, cluster(HubTypes.FLAVOR, FLAVOR)),
                new Manifest(HubTypes.CONFIG, config()),
                new Manifest(HubTypes.CHECK, check),
                new Manifest(HubTypes.CLUSTER_QUEUE, queue()),
                new Manifest(HubTypes.LOCAL_QUEUE, local));
    }

    /** What the nodes can allocate, and what the elastic pools can add. */
    Resources capacity() {
        Resources sum = Resources.NONE;
        for (JsonNode worker : workers) {
            sum = sum.plus(Resources.parse(worker.at("/status/capacity")));
            for (JsonNode pool : worker.at("/spec/elasticPools")) {
                sum = sum.plus(Resources.parse(pool.path("allocatable"))
                        .times(pool.path("maxNodes").asLong(0)));
            }
        }
        return sum.only(sum.names().stream()
                .filter(name -> !name.equals(Resources.PODS) && !name.startsWith("attachable-volumes-"))
                .limit(MAX_RESOURCES)
                .toList());
    }

    private ObjectNode config() {
        ObjectNode config = cluster(HubTypes.CONFIG, CONFIG);
        // The empty selector adds every other cluster, including clusters that join later.
        config.withObject("/metadata/annotations").put(Names.CLUSTER_SELECTOR_ANNOTATION, "");
        ArrayNode listed = config.withArray("/spec/clusters");
        workers.stream()
                .map(worker -> ObjectKey.of(worker).name())
                .sorted()
                .limit(MAX_LISTED_CLUSTERS)
                .forEach(listed::add);
        return config;
    }

    private ObjectNode queue() {
        ObjectNode queue = cluster(HubTypes.CLUSTER_QUEUE, clusterQueue);
        ObjectNode spec = queue.putObject("spec");
        spec.putObject("namespaceSelector");
        spec.withArray("/admissionChecksStrategy/admissionChecks").addObject().put("name", CHECK);
        ObjectNode group = spec.putArray("resourceGroups").addObject();
        ArrayNode covered = group.putArray("coveredResources");
        ArrayNode quotas =
                group.putArray("flavors").addObject().put("name", FLAVOR).putArray("resources");
        capacity().amounts().forEach((name, amount) -> {
            covered.add(name);
            quotas.addObject().put("name", name).put("nominalQuota", Quantities.format(name, amount));
        });
        return queue;
    }

    private static ObjectNode cluster(ResourceType type, String name) {
        return type.newObject(ObjectKey.cluster(name));
    }
}
