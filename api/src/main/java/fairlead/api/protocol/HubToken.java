package fairlead.api.protocol;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.ObjectKey;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An expiring token of the hub's account on a worker. Join asks for the first, and the manager for each next one. The
 * times are the worker's own, since it may grant less than was asked for.
 *
 * @param bindingUid the UID of the Secret {@link #BINDING} that the token is bound to
 */
public record HubToken(String text, String bindingUid, Instant issued, Instant expires) {
    public static final ObjectKey ACCOUNT = new ObjectKey(Names.SYSTEM_NAMESPACE, "fairlead-hub");

    /** An empty Secret on the worker. Deleting it revokes the tokens, even where the account is not join's to delete. */
    public static final ObjectKey BINDING = new ObjectKey(Names.SYSTEM_NAMESPACE, "fairlead-hub-binding");

    /** The reason of a WorkerCluster's condition KubeconfigValid, once the manager has stored a token of its own. */
    public static final String RENEWED = "TokenRenewed";

    /** The API server grants no shorter token. */
    public static final Duration SHORTEST = Duration.ofMinutes(10);

    /** A longer token would be as good as one that never expires. */
    public static final Duration LONGEST = Duration.ofDays(365);

    /** Empty for any other token. The signature is not checked: that is for the worker to do. */
    public static Optional<HubToken> parse(String text) {
        String[] parts = text.split("\\.", -1);
        if (parts.length != 3 || !text.matches("[-\\w.]+")) {
            return Optional.empty();
        }
        try {
            return of(text, Json.MAPPER.readTree(Base64.getUrlDecoder().decode(parts[1])));
        } catch (IllegalArgumentException | JacksonException | DateTimeException malformed) {
            return Optional.empty();
        }
    }

    private static Optional<HubToken> of(String text, JsonNode claims) {
        JsonNode kubernetes = claims.path("kubernetes.io");
        String namespace = Json.text(kubernetes.path("namespace"));
        long issued = claims.path("iat").asLong(0);
        long expires = claims.path("exp").asLong(0);
        boolean isOurs = ACCOUNT.equals(new ObjectKey(namespace, Json.text(kubernetes.at("/serviceaccount/name"))))
                && BINDING.name().equals(Json.text(kubernetes.at("/secret/name")));
        return isOurs && issued > 0 && expires > issued
                ? Optional.of(new HubToken(
                        text,
                        Json.text(kubernetes.at("/secret/uid")),
                        Instant.ofEpochSecond(issued),
                        Instant.ofEpochSecond(expires)))
                : Optional.empty();
    }

    /** The body of a TokenRequest for {@link #ACCOUNT}. */
    public static ObjectNode request(String bindingUid, Duration lifetime) {
        ObjectNode request =
                Json.object().put("apiVersion", "authentication.k8s.io/v1").put("kind", "TokenRequest");
        request.putObject("spec")
                .put("expirationSeconds", lifetime.toSeconds())
                .putObject("boundObjectRef")
                .put("apiVersion", "v1")
                .put("kind", "Secret")
                .put("name", BINDING.name())
                .put("uid", bindingUid);
        return request;
    }

    /** The token in the answer to a {@link #request}. */
    public static Optional<HubToken> granted(JsonNode answer) {
        return parse(Json.text(answer.at("/status/token")));
    }

    /** Reads the value of {@link Names#TOKEN_SECONDS_ANNOTATION}. Empty unless it is a lifetime that may be asked for. */
    public static Optional<Duration> parseLifetime(String seconds) {
        return Optional.of(seconds)
                .filter(text -> text.matches("[0-9]{1,10}"))
                .map(text -> Duration.ofSeconds(Long.parseLong(text)))
                .filter(HubToken::isAllowed);
    }

    public static boolean isAllowed(Duration lifetime) {
        return lifetime.compareTo(SHORTEST) >= 0 && lifetime.compareTo(LONGEST) <= 0;
    }

    public Duration lifetime() {
        return Duration.between(issued, expires);
    }

    /** Leaves out the token itself. */
    @Override
    public String toString() {
        return "a token that expires at " + expires;
    }
}
