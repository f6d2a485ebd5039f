package fairlead.manager.apiserver;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.tls.Pem;
import fairlead.manager.tls.TrustedCas;
import io.vertx.core.MultiMap;
import java.net.URLDecoder;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * How the hub's API server proves that it is calling, and says for whom.
 *
 * @param allowedNames the common names that its certificate may have; any, if there are none
 */
record FrontProxy(
        TrustedCas trust,
        List<String> allowedNames,
        List<String> nameHeaders,
        List<String> uidHeaders,
        List<String> groupHeaders,
        List<String> extraPrefixes) {

    static final ObjectKey CONFIG_MAP = new ObjectKey("kube-system", "extension-apiserver-authentication");

    /** Throws {@link InvalidInputException} if the hub has no aggregation layer. */
    static FrontProxy read(JsonNode configMap) {
        JsonNode data = configMap.path("data");
        var proxy = new FrontProxy(
                new TrustedCas(Pem.certificates(Json.text(data.path("requestheader-client-ca-file")))),
                strings(data, "requestheader-allowed-names"),
                strings(data, "requestheader-username-headers"),
                strings(data, "requestheader-uid-headers"),
                strings(data, "requestheader-group-headers"),
                strings(data, "requestheader-extra-headers-prefix"));
        if (proxy.trust.authorities().isEmpty() || proxy.nameHeaders.isEmpty()) {
            throw new InvalidInputException(
                    ("The hub has no aggregation layer: ConfigMap %s names no front proxy. Give its API server the"
                                    + " --requestheader-* and --proxy-client-* flags.")
                            .formatted(CONFIG_MAP));
        }
        return proxy;
    }

    /** Empty unless the chain is the proxy's. Anyone else's headers are not even read. */
    Optional<UserInfo> authenticate(List<X509Certificate> chain, MultiMap headers, Instant now) {
        if (chain.isEmpty()
                || !trust.acceptsClient(chain, now)
                || !(allowedNames.isEmpty() || allowedNames.contains(Pem.commonName(chain.get(0))))) {
            return Optional.empty();
        }
        String uid = values(headers, uidHeaders).stream().findFirst().orElse("");
        return values(headers, nameHeaders).stream()
                .findFirst()
                .map(name -> new UserInfo(name, uid, values(headers, groupHeaders), extra(headers)));
    }

    private Map<String, List<String>> extra(MultiMap headers) {
        Map<String, List<String>> extra = new TreeMap<>();
        for (String prefix : extraPrefixes) {
            headers.forEach((name, value) -> {
                if (name.regionMatches(true, 0, prefix, 0, prefix.length())) {
                    String key = unescape(name.substring(prefix.length()).toLowerCase(Locale.ROOT));
                    extra.computeIfAbsent(key, first -> new ArrayList<>()).add(text(value));
                }
            });
        }
        return extra;
    }

    private static List<String> values(MultiMap headers, List<String> names) {
        return names.stream()
                .flatMap(name -> headers.getAll(name).stream())
                .filter(value -> !value.isEmpty())
                .map(FrontProxy::text)
                .toList();
    }

    /** The API server sends UTF-8, which arrives here as one character for each byte. */
    private static String text(String header) {
        return new String(header.getBytes(ISO_8859_1), UTF_8);
    }

    private static String unescape(String key) {
        try {
            return URLDecoder.decode(key.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException notEscaped) {
            return key;
        }
    }

    private static List<String> strings(JsonNode data, String key) {
        String text = Json.text(data.path(key));
        try {
            String[] strings = text.isEmpty() ? null : Json.MAPPER.readValue(text, String[].class);
            return strings == null ? List.of() : List.of(strings);
        } catch (JacksonException e) {
            throw new InvalidInputException(
                    "ConfigMap %s cannot be used: %s is not a JSON list of strings. Delete it, and the API server writes it anew."
                            .formatted(CONFIG_MAP, key));
        }
    }
}
