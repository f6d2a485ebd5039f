package fairlead.api.kueue.conversion;

import fairlead.api.Json;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** v1beta1 requires a kubeConfig even beside a clusterProfileRef, so there an empty location stands for none. */
final class MultiKueueClusterDifferences implements Differences {
    @Override
    public void upgrade(ObjectNode cluster) {
        JsonNode kubeConfig = JsonEdits.take(cluster, "/spec/kubeConfig");
        if (!Json.text(kubeConfig.path("location")).isEmpty()) {
            JsonEdits.put(cluster, "/spec/clusterSource/kubeConfig", kubeConfig);
        }
        JsonEdits.move(cluster, "/spec/clusterProfileRef", "/spec/clusterSource/clusterProfileRef");
    }

    @Override
    public void downgrade(ObjectNode cluster) {
        JsonNode source = JsonEdits.take(cluster, "/spec/clusterSource");
        JsonEdits.put(cluster, "/spec/kubeConfig", source.path("kubeConfig"));
        JsonEdits.put(cluster, "/spec/clusterProfileRef", source.path("clusterProfileRef"));
        if (source.has("clusterProfileRef") && !source.has("kubeConfig")) {
            cluster.withObject("/spec/kubeConfig").put("location", "").put("locationType", "Secret");
        }
    }
}
