package fairlead.api.kube;

import fairlead.api.Json;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import tools.jackson.databind.JsonNode;

/** The base64 of a Secret's data. */
public final class Secrets {
    private Secrets() {}

    /** Empty if the key is missing. */
    public static byte[] bytes(JsonNode secret, String key) {
        return Base64.getDecoder().decode(Json.text(secret.path("data").path(key)));
    }

    public static String text(JsonNode secret, String key) {
        return new String(bytes(secret, key), StandardCharsets.UTF_8);
    }

    public static String encode(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
    }
}
