package fairlead.manager.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Yaml;
import fairlead.api.kube.Secrets;
import fairlead.api.kube.Syntax;
import fairlead.manager.tls.Pem;
import fairlead.runtime.login.ExecCredential;
import io.fabric8.kubernetes.client.Config;
import java.net.URI;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.bouncycastle.util.IPAddress;
import tools.jackson.databind.JsonNode;

/**
 * Reads a kubeconfig that somebody else wrote. fabric8's own reader runs the programs and opens the
 * files that a kubeconfig names, so this class copies the few safe fields to an empty configuration.
 *
 * <p>A slip in indentation can put a token into any key or value, so no refusal repeats the input.
 */
final class SafeKubeconfig {
    private static final String SUBJECT = "the kubeconfig";
    private static final Pattern TOKEN = Pattern.compile("[!-~]+");

    private static final List<String> CLUSTER_KEYS =
            List.of("server", "tls-server-name", "certificate-authority-data", "disable-compression", "extensions");
    private static final List<String> USER_KEYS =
            List.of("token", "client-certificate-data", "client-key-data", "extensions");

    private static final String USE_TOKEN = " Put a ServiceAccount's token in \"token\" instead.";
    private static final String FILE =
            "reads a file on the manager. Inline it with \"kubectl config view --raw --minify --flatten\".";
    private static final String IMPERSONATION = "impersonates another user. Use that user's own credentials.";
    private static final String BASIC_AUTH = "is basic authentication." + USE_TOKEN;
    private static final Map<String, String> REFUSED = Map.ofEntries(
            Map.entry("exec", "runs a program on the manager." + USE_TOKEN),
            Map.entry("auth-provider", "runs a plugin on the manager." + USE_TOKEN),
            Map.entry("tokenFile", "reads a file on the manager." + USE_TOKEN),
            Map.entry("certificate-authority", FILE),
            Map.entry("client-certificate", FILE),
            Map.entry("client-key", FILE),
            Map.entry(
                    "proxy-url",
                    "sends the manager's requests through another host. Remove it; if the worker cannot be reached"
                            + " directly, let its agent dial in."),
            Map.entry(
                    "insecure-skip-tls-verify",
                    "lets any server pose as the worker. Remove it and set certificate-authority-data."),
            Map.entry("as", IMPERSONATION),
            Map.entry("as-uid", IMPERSONATION),
            Map.entry("as-groups", IMPERSONATION),
            Map.entry("as-user-extra", IMPERSONATION),
            Map.entry("username", BASIC_AUTH),
            Map.entry("password", BASIC_AUTH));

    private final String subject;

    private SafeKubeconfig(String subject) {
        this.subject = subject;
    }

    /**
     * Only the current context counts: other entries are neither checked nor used.
     *
     * @throws InvalidInputException with a sentence that starts with "the kubeconfig"
     */
    static Config read(byte[] kubeconfig) {
        return new SafeKubeconfig(SUBJECT).configOf(Yaml.readSecret(kubeconfig, SUBJECT));
    }

    /** The token that {@link #read} would use, without its checks; empty if there is none. */
    static String token(byte[] kubeconfig) {
        var reader = new SafeKubeconfig(SUBJECT);
        return reader.text(reader.current(Yaml.readSecret(kubeconfig, SUBJECT), "user"), "token");
    }

    /** Settings without credentials, from a kubeconfig's {@code cluster}. A refusal starts with the subject. */
    static Config server(JsonNode cluster, String subject) {
        var reader = new SafeKubeconfig(subject);
        reader.allowOnly(CLUSTER_KEYS, cluster, "cluster");
        Config config = Config.empty();
        reader.copyServer(cluster, config);
        return config;
    }

    /** Adds a plugin's credentials, after the checks that a kubeconfig's own credentials get. */
    static void addCredential(ExecCredential credential, String subject, Config config) {
        JsonNode user = Json.object()
                .put("token", credential.token())
                .put("client-certificate-data", Secrets.encode(credential.certificatePem()))
                .put("client-key-data", Secrets.encode(credential.keyPem()));
        new SafeKubeconfig(subject).copyUser(user, config);
    }

    private Config configOf(JsonNode root) {
        JsonNode cluster = current(root, "cluster");
        JsonNode user = current(root, "user");
        allowOnly(CLUSTER_KEYS, cluster, "cluster");
        allowOnly(USER_KEYS, user, "user");

        Config config = Config.empty();
        copyServer(cluster, config);
        copyUser(user, config);
        return config;
    }

    private void copyUser(JsonNode user, Config config) {
        copyToken(user, config);
        copyClientCertificate(user, config);
        if (config.getOauthToken() == null && config.getClientCertData() == null) {
            throw refusal(
                    "has no credentials for its user. Set token, or client-certificate-data and client-key-data.");
        }
    }

    private JsonNode current(JsonNode root, String kind) {
        return entry(root, kind, Json.text(currentContext(root).path(kind)), "its context");
    }

    private JsonNode currentContext(JsonNode root) {
        JsonNode contexts = root.path("contexts");
        if (!contexts.isArray() || contexts.isEmpty()) {
            throw refusal("has no contexts. Add one that names a cluster and a user.");
        }
        String name = Json.text(root.path("current-context"));
        if (!name.isEmpty()) {
            return entry(root, "context", name, "current-context");
        }
        if (contexts.size() > 1) {
            throw refusal("has %d contexts and no current-context. Choose one with \"kubectl config use-context\"."
                    .formatted(contexts.size()));
        }
        return contexts.path(0).path("context");
    }

    private JsonNode entry(JsonNode root, String kind, String name, String referrer) {
        List<JsonNode> entries = root.path(kind + "s")
                .valueStream()
                .filter(entry -> Json.text(entry.path("name")).equals(name))
                .toList();
        if (entries.isEmpty()) {
            throw refusal("lacks the %s that %s names. Add it under \"%ss\", or correct the name."
                    .formatted(kind, referrer, kind));
        }
        if (entries.size() > 1) {
            throw refusal("has %d %ss with the name that %s uses. Keep one.".formatted(entries.size(), kind, referrer));
        }
        return entries.get(0).path(kind);
    }

    private void allowOnly(List<String> allowed, JsonNode section, String kind) {
        for (Map.Entry<String, JsonNode> field : section.properties()) {
            if (allowed.contains(field.getKey()) || isUnset(field.getValue())) {
                continue;
            }
            String reason = REFUSED.get(field.getKey());
            throw refusal(
                    reason != null
                            ? "sets %s, which is refused because it %s".formatted(field.getKey(), reason)
                            : "has an unknown key in its %s. Keep only %s."
                                    .formatted(kind, String.join(", ", allowed)));
        }
    }

    /** Some tools write out every field, with Go's zero value in the unused fields. */
    private static boolean isUnset(JsonNode value) {
        if (value.isContainer()) {
            return value.isEmpty();
        }
        return value.isBoolean() ? !value.booleanValue() : Json.text(value).isEmpty();
    }

    private void copyServer(JsonNode cluster, Config config) {
        String server = text(cluster, "server");
        if (Syntax.url(server).filter(SafeKubeconfig::isPlainHttps).isEmpty()) {
            throw refusal("has no usable server. Set it to https://HOST[:PORT][/PATH], with no password or query.");
        }
        config.setMasterUrl(server);
        String name = text(cluster, "tls-server-name");
        if (!name.isEmpty()
                && !Syntax.DNS_SUBDOMAIN.matches(name.toLowerCase(Locale.ROOT))
                && !IPAddress.isValid(name)) {
            throw refusal(
                    "has a tls-server-name that is no host name or address. Set it to a name on the server's certificate.");
        }
        config.setTlsServerName(name);
        if (!text(cluster, "certificate-authority-data").isEmpty()) {
            config.setCaCertData(Secrets.encode(Pem.of(certificates(cluster, "certificate-authority-data"))));
        }
    }

    private static boolean isPlainHttps(URI url) {
        return "https".equals(url.getScheme())
                && url.getPort() <= 65_535
                && url.getUserInfo() == null
                && url.getQuery() == null
                && url.getFragment() == null;
    }

    private void copyToken(JsonNode user, Config config) {
        String token = text(user, "token");
        if (token.isEmpty()) {
            return;
        }
        if (!TOKEN.matcher(token).matches()) {
            throw refusal("has a token with spaces, line breaks or non-ASCII characters. Paste it again, on one line.");
        }
        config.setOauthToken(token);
    }

    private void copyClientCertificate(JsonNode user, Config config) {
        boolean hasCertificate = !text(user, "client-certificate-data").isEmpty();
        boolean hasKey = !text(user, "client-key-data").isEmpty();
        if (hasCertificate != hasKey) {
            throw refusal("has only one of client-certificate-data and client-key-data. Set both.");
        }
        if (!hasCertificate) {
            return;
        }
        List<X509Certificate> chain = certificates(user, "client-certificate-data");
        PrivateKey key = Pem.privateKey(decode(user, "client-key-data"))
                .orElseThrow(() -> refusal("has no usable key in client-key-data."
                        + " Set it to the base64 of an unencrypted RSA or EC key in PEM form."));
        if (!Pem.matches(chain.get(0), key)) {
            throw refusal("has a client-key-data that does not match client-certificate-data."
                    + " Copy both from the same user.");
        }
        // Written anew, so that the client parses only what was checked here.
        config.setClientCertData(Secrets.encode(Pem.of(chain)));
        config.setClientKeyData(Secrets.encode(Pem.of(key)));
        config.setClientKeyAlgo(key.getAlgorithm());
    }

    private List<X509Certificate> certificates(JsonNode section, String key) {
        List<X509Certificate> certificates = Pem.certificates(decode(section, key));
        if (certificates.isEmpty()) {
            throw refusal("has no usable certificate in %s. Set it to the base64 of a whole PEM file.".formatted(key));
        }
        return certificates;
    }

    private String decode(JsonNode section, String key) {
        try {
            // The base64 program wraps its output.
            return new String(Base64.getDecoder().decode(text(section, key).replaceAll("\\s", "")), UTF_8);
        } catch (IllegalArgumentException e) {
            throw refusal("has invalid base64 in %s. Set it to the base64 of a whole PEM file.".formatted(key));
        }
    }

    private String text(JsonNode section, String key) {
        JsonNode value = section.path(key);
        if (!value.isString() && !Json.isAbsent(value)) {
            throw refusal("has a %s that is not a string. Put the value in quotes.".formatted(key));
        }
        return Json.text(value).strip();
    }

    private InvalidInputException refusal(String predicate) {
        return new InvalidInputException(subject + " " + predicate);
    }
}
