package fairlead.manager.login;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import tools.jackson.databind.JsonNode;

/** What a MultiKueueCluster's {@code spec.clusterSource} names. */
public sealed interface ClusterSource {
    record Secret(ObjectKey key) implements ClusterSource {}

    record File(String location) implements ClusterSource {}

    record Profile(ObjectKey key) implements ClusterSource {}

    /** Secrets and ClusterProfiles are looked for only in the manager's namespace. */
    static ClusterSource of(JsonNode multiKueueCluster, String namespace) {
        JsonNode source = multiKueueCluster.at("/spec/clusterSource");
        if (source.path("clusterProfileRef").isObject()) {
            return new Profile(new ObjectKey(namespace, Json.text(source.at("/clusterProfileRef/name"))));
        }
        String location = Json.text(source.at("/kubeConfig/location"));
        return Json.text(source.at("/kubeConfig/locationType")).equals("Path")
                ? new File(location)
                : new Secret(new ObjectKey(namespace, location));
    }
}
