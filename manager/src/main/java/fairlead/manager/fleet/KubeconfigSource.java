package fairlead.manager.fleet;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.Resolved;
import java.util.Base64;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Where a MultiKueueCluster's kubeconfig comes from, and what it holds now. Equal sources need no reconnect. */
record KubeconfigSource(ObjectKey secret, String base64) {
    static Resolved<KubeconfigSource> of(ObjectNode cluster, String namespace, ObjectCache objects) {
        String subject = "MultiKueueCluster " + ObjectKey.of(cluster);
        JsonNode reference = cluster.at("/spec/clusterSource/kubeConfig");
        if (!reference.isObject() || Json.text(reference.path("locationType")).equals("Path")) {
            return Resolved.broken(
                    "Unsupported",
                    subject + " uses a ClusterProfile or a Path, and Fairlead reads kubeconfigs only from Secrets."
                            + " Name one in spec.clusterSource.kubeConfig.location, with locationType Secret.");
        }
        ObjectKey key = new ObjectKey(namespace, Json.text(reference.path("location")));
        Optional<ObjectNode> secret = objects.get(ResourceType.SECRET, key);
        String content =
                secret.map(found -> Json.text(found.at("/data/kubeconfig"))).orElse("");
        if (content.isEmpty()) {
            return Resolved.broken(
                    "BadKubeConfig",
                    ("%s cannot connect: Secret %s %s. Put the worker's kubeconfig under the key \"kubeconfig\" of that"
                                    + " Secret, or name another in spec.clusterSource.kubeConfig.location.")
                            .formatted(subject, key, secret.isEmpty() ? "does not exist" : "has no such key"));
        }
        return new Resolved.Found<>(new KubeconfigSource(key, content));
    }

    byte[] content() {
        return Base64.getDecoder().decode(base64);
    }

    /** Leaves out the credentials. */
    @Override
    public String toString() {
        return "Secret " + secret;
    }
}
