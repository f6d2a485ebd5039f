package fairlead.cli.dashboard.rows;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.api.resources.Resources;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** What the page shows of a WorkerCluster. */
record ClusterCard(
        String name,
        Map<String, String> labels,
        String link,
        boolean cordoned,
        boolean draining,
        boolean givenUp,
        int nodes,
        Map<String, Double> capacity,
        Map<String, Double> free,
        String kubernetesVersion,
        List<ConditionView> conditions) {

    static ClusterCard of(JsonNode cluster) {
        JsonNode spec = cluster.path("spec");
        JsonNode status = cluster.path("status");
        return new ClusterCard(
                ObjectKey.of(cluster).name(),
                Json.strings(cluster.at("/metadata/labels")),
                Json.text(status.path("link")),
                spec.path("cordon").asBoolean(false),
                spec.hasNonNull("drainDeadline"),
                spec.path("givenUp").asBoolean(false),
                status.path("nodes").asInt(0),
                Amounts.of(Resources.parse(status.path("capacity"))),
                Amounts.of(Resources.parse(status.path("free"))),
                Json.text(status.path("kubernetesVersion")),
                ConditionView.allOf(cluster));
    }
}
