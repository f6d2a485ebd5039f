package fairlead.cli.dashboard.rows;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * What the page shows of a LocalQueue, a ClusterQueue or a Cohort.
 *
 * @param parent the ClusterQueue of a LocalQueue, and the cohort of a ClusterQueue or a Cohort
 */
record QueueCard(
        String namespace,
        String name,
        String parent,
        int waiting,
        int admitted,
        List<Quota> quotas,
        List<ConditionView> conditions) {

    /** {@code used} is what workloads hold, admitted or not. A limit that is not set is null. */
    record Quota(
            String flavor,
            String resource,
            double nominal,
            double used,
            double borrowed,
            @Nullable Double borrowingLimit,
            @Nullable Double lendingLimit) {}

    static QueueCard ofClusterQueue(JsonNode queue) {
        return of(queue, "cohortName", declared(queue));
    }

    static QueueCard ofCohort(JsonNode cohort) {
        return of(cohort, "parentName", declared(cohort));
    }

    /** A LocalQueue has no quota of its own, only a part in what its ClusterQueue uses. */
    static QueueCard ofLocalQueue(JsonNode queue) {
        List<Quota> held = new ArrayList<>();
        for (JsonNode flavor : queue.at("/status/flavorsReservation")) {
            flavor.path("resources").forEach(usage -> held.add(quota(flavor, usage, usage)));
        }
        return of(queue, "clusterQueue", held);
    }

    private static QueueCard of(JsonNode object, String parentField, List<Quota> quotas) {
        ObjectKey key = ObjectKey.of(object);
        return new QueueCard(
                key.namespace(),
                key.name(),
                Json.text(object.path("spec").path(parentField)),
                object.at("/status/pendingWorkloads").asInt(0),
                object.at("/status/admittedWorkloads").asInt(0),
                quotas,
                ConditionView.allOf(object));
    }

    private static List<Quota> declared(JsonNode object) {
        List<Quota> quotas = new ArrayList<>();
        for (JsonNode group : object.at("/spec/resourceGroups")) {
            for (JsonNode flavor : group.path("flavors")) {
                JsonNode held = withSameName(flavor, object.at("/status/flavorsReservation"));
                for (JsonNode resource : flavor.path("resources")) {
                    quotas.add(quota(flavor, resource, withSameName(resource, held.path("resources"))));
                }
            }
        }
        return quotas;
    }

    private static Quota quota(JsonNode flavor, JsonNode declared, JsonNode usage) {
        String resource = Json.text(declared.path("name"));
        return new Quota(
                Json.text(flavor.path("name")),
                resource,
                Amounts.of(resource, declared.path("nominalQuota")),
                Amounts.of(resource, usage.path("total")),
                Amounts.of(resource, usage.path("borrowed")),
                limit(resource, declared.path("borrowingLimit")),
                limit(resource, declared.path("lendingLimit")));
    }

    private static @Nullable Double limit(String resource, JsonNode quantity) {
        return Json.isAbsent(quantity) ? null : Amounts.of(resource, quantity);
    }

    private static JsonNode withSameName(JsonNode item, JsonNode list) {
        return list.valueStream()
                .filter(other -> other.path("name").equals(item.path("name")))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }
}
