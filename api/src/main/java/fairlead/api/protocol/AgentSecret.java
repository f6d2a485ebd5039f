package fairlead.api.protocol;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Secrets;
import fairlead.api.kube.Syntax;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What an agent needs to dial its hub. It lives in a Secret on the worker. */
public record AgentSecret(String url, String cluster, String ca, String token) {
    public static final ObjectKey KEY = new ObjectKey(Names.SYSTEM_NAMESPACE, "fairlead-agent");

    private static final Pattern TOKEN = Pattern.compile("\\p{Graph}+");

    public static AgentSecret parse(JsonNode secret) {
        AgentSecret parsed = new AgentSecret(
                value(secret, "url"), value(secret, "cluster"), value(secret, "ca.crt"), value(secret, "token"));
        if (Syntax.url(parsed.url).filter(url -> "wss".equals(url.getScheme())).isEmpty()) {
            throw invalid("its key \"url\" is not a wss:// address. Set it to the manager's --agent-url.");
        }
        if (!Syntax.DNS_SUBDOMAIN.matches(parsed.cluster)) {
            throw invalid("its key \"cluster\" is not a valid name. Set it to the name of this WorkerCluster.");
        }
        if (!TOKEN.matcher(parsed.token).matches()) {
            throw invalid("its key \"token\" holds spaces or characters outside ASCII. Use a token without them.");
        }
        return parsed;
    }

    public ObjectNode toData() {
        ObjectNode data = Json.object();
        new TreeMap<>(Map.of("url", url, "cluster", cluster, "ca.crt", ca, "token", token))
                .forEach((key, value) -> data.put(key, Secrets.encode(value)));
        return data;
    }

    private static String value(JsonNode secret, String key) {
        String value = Secrets.text(secret, key).strip();
        if (value.isEmpty()) {
            throw invalid("it has no key \"" + key + "\". It needs url, cluster, ca.crt and token.");
        }
        return value;
    }

    private static InvalidInputException invalid(String cause) {
        return new InvalidInputException("Secret " + KEY + " cannot be used: " + cause);
    }

    @Override
    public String toString() {
        return cluster + " at " + url;
    }
}
