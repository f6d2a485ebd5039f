package fairlead.manager.fleet;

import fairlead.api.Digests;
import fairlead.api.Json;
import fairlead.api.Names;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import tools.jackson.databind.JsonNode;

/** Agents' tokens. They are long and random, so a plain hash of one gives nothing away. */
final class Tokens {
    private static final SecureRandom RANDOM = new SecureRandom();

    private Tokens() {}

    static String generate() {
        byte[] bytes = new byte[32];
        RANDOM.nextBytes(bytes);
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    static String hash(String token) {
        return Digests.sha256(token);
    }

    static String storedHash(JsonNode workerCluster) {
        return Json.text(workerCluster.at("/metadata/annotations").path(Names.TOKEN_HASH_ANNOTATION));
    }

    static boolean matches(String token, JsonNode workerCluster) {
        return !token.isEmpty()
                && MessageDigest.isEqual(
                        hash(token).getBytes(StandardCharsets.UTF_8),
                        storedHash(workerCluster).getBytes(StandardCharsets.UTF_8));
    }
}
