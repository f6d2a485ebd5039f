package fairlead.manager.fleet;

import fairlead.api.kube.Meta;
import fairlead.api.protocol.TokenHashes;
import java.security.SecureRandom;
import java.util.Base64;
import tools.jackson.databind.JsonNode;

/** Agents' tokens. The hub keeps only their hashes. */
final class AgentTokens {
    private static final SecureRandom RANDOM = new SecureRandom();

    private AgentTokens() {}

    static String generate() {
        byte[] bytes = new byte[32];
        RANDOM.nextBytes(bytes);
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    static TokenHashes acceptedBy(JsonNode workerCluster) {
        return TokenHashes.of(Meta.of(workerCluster).annotations());
    }
}
