package fairlead.manager.login;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Secrets;
import fairlead.api.protocol.HubToken;
import fairlead.manager.queues.Resolved;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Reads a kubeconfig Secret, and decides whether it is the manager's to renew. */
final class KubeconfigSecrets {
    static final String KEY = "kubeconfig";

    private KubeconfigSecrets() {}

    static Resolved<KubeconfigSource> resolve(ObjectKey key, Optional<? extends JsonNode> secret) {
        String base64 =
                secret.map(found -> Json.text(found.path("data").path(KEY))).orElse("");
        if (base64.isEmpty()) {
            return Resolved.broken(
                    Login.UNUSABLE,
                    ("Secret %s %s. Put the worker's kubeconfig under the key \"kubeconfig\" of that"
                                    + " Secret, or name another in spec.clusterSource.kubeConfig.location.")
                            .formatted(key, secret.isEmpty() ? "does not exist" : "has no such key"));
        }
        return new Resolved.Found<>(secret.flatMap(KubeconfigSecrets::renewable)
                .orElseGet(() -> new KubeconfigSource.Fixed("Secret " + key, base64)));
    }

    /** The annotation is not enough, since it stays when somebody puts their own credentials into join's Secret. */
    private static Optional<KubeconfigSource> renewable(JsonNode secret) {
        if (Meta.annotation(secret, Names.TOKEN_SECONDS_ANNOTATION).isEmpty()) {
            return Optional.empty();
        }
        String kubeconfig = Secrets.text(secret, KEY);
        try {
            return HubToken.parse(SafeKubeconfig.token(Secrets.bytes(secret, KEY)))
                    .filter(token -> kubeconfig.contains(token.text()))
                    .map(token -> new KubeconfigSource.Renewable(Meta.of(secret), kubeconfig, token));
        } catch (InvalidInputException malformed) {
            // The link reports this when it reads the kubeconfig.
            return Optional.empty();
        }
    }
}
