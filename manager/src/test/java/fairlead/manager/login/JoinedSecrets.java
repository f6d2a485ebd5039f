package fairlead.manager.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.Names;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.kube.Secrets;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** Kubeconfig Secrets and tokens as join leaves them. */
final class JoinedSecrets {
    static final ObjectKey KEY = new ObjectKey("fairlead-system", "west-kubeconfig");

    private JoinedSecrets() {}

    static String claims(String binding, Duration lifetime) {
        return """
                {"iat": 1000000000, "exp": %d, "kubernetes.io": {"namespace": "fairlead-system",
                 "serviceaccount": {"name": "fairlead-hub"}, "secret": {"name": "fairlead-hub-binding", "uid": "%s"}}}
                """.formatted(1_000_000_000 + lifetime.toSeconds(), binding);
    }

    static String token(String claims) {
        return "head." + Base64.getUrlEncoder().withoutPadding().encodeToString(claims.getBytes(UTF_8)) + ".seal";
    }

    static String token(Duration lifetime) {
        return token(claims("uid-1", lifetime));
    }

    static ObjectNode secret(String server, String token) {
        ObjectNode secret = ResourceType.SECRET.newObject(KEY);
        secret.withObject("/metadata").put("resourceVersion", "7");
        secret.withObject("/metadata/annotations").put(Names.TOKEN_SECONDS_ANNOTATION, "1209600");
        secret.putObject("data").put("kubeconfig", Secrets.encode("""
                contexts: [{name: c, context: {cluster: c, user: u}}]
                clusters: [{name: c, cluster: {server: "%s"}}]
                users: [{name: u, user: {token: "%s"}}]
                """.formatted(server, token)));
        return secret;
    }

    static KubeconfigSource sourceOf(ObjectNode secret) {
        return KubeconfigSecrets.resolve(KEY, Optional.of(secret)).found().orElseThrow();
    }
}
