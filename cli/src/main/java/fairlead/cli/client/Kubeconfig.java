package fairlead.cli.client;

import static java.util.stream.Collectors.joining;

import fairlead.api.Json;
import fairlead.api.Yaml;
import fairlead.api.kube.Syntax;
import fairlead.runtime.login.ExecLogin;
import fairlead.runtime.socket.Proxies;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The user's kubeconfig files, found and merged as kubectl does. Left to itself, fabric8 answers a missing file or a
 * mistyped context with another cluster: the cluster that it runs in, or that of the current context.
 */
public final class Kubeconfig {
    /** A document, or one entry of it, with the file that its relative paths start from. */
    private record Section(Path file, JsonNode fields) {
        String text(String key) {
            return Json.text(fields.path(key));
        }

        @Nullable
        String optional(String key) {
            return text(key).isEmpty() ? null : text(key);
        }

        @Nullable
        String path(String key) {
            return text(key).isEmpty() ? null : file.resolveSibling(text(key)).toString();
        }
    }

    private final Target target;
    private final Map<String, String> environment;
    private final List<Section> documents;
    private final String subject;

    private Kubeconfig(Target target, List<Path> files, Map<String, String> environment) {
        this.target = target;
        this.environment = environment;
        this.documents = files.stream().flatMap(Kubeconfig::parse).toList();
        this.subject = "kubeconfig " + join(files);
    }

    public static Kubeconfig find(Target target, @Nullable Path flag, Map<String, String> environment) {
        List<Path> candidates = flag != null ? List.of(flag) : defaultFiles(environment);
        List<Path> files = candidates.stream().filter(Files::exists).toList();
        if (files.isEmpty()) {
            throw new CommandException("no kubeconfig found at %s. Name the %s's with %s or KUBECONFIG."
                    .formatted(join(candidates), target, target.fileFlag));
        }
        return new Kubeconfig(target, files, environment);
    }

    private static List<Path> defaultFiles(Map<String, String> environment) {
        List<Path> listed = Stream.of(environment.getOrDefault("KUBECONFIG", "").split(File.pathSeparator))
                .filter(name -> !name.isEmpty())
                .map(Path::of)
                .toList();
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        return listed.isEmpty() ? List.of(Path.of(home, ".kube", "config")) : listed;
    }

    /** Blank files are common in KUBECONFIG. As kubectl does, this ignores them, and any document after the first. */
    private static Stream<Section> parse(Path file) {
        try {
            List<JsonNode> documents = Yaml.readAllSecret(Files.readAllBytes(file), "kubeconfig " + file);
            if (documents.isEmpty() || documents.get(0).isObject()) {
                return documents.stream().limit(1).map(first -> new Section(file.toAbsolutePath(), first));
            }
        } catch (IOException | RuntimeException e) {
            // Reported below, like a file that holds no mapping.
        }
        throw new CommandException(
                "kubeconfig %s is unreadable or malformed. Check it with \"kubectl config view\".".formatted(file));
    }

    public String currentContext() {
        return documents.stream()
                .map(document -> document.text("current-context"))
                .filter(name -> !name.isEmpty())
                .findFirst()
                .orElseThrow(() -> refusal("has no current context. " + chooseContext()));
    }

    public boolean hasContext(String name) {
        return entry("context", name).isPresent();
    }

    /** The client settings of a context, or of the current context if the name is empty. Runs any login plugin. */
    public Config select(String requested) {
        String name = requested.isEmpty() ? currentContext() : requested;
        Section context = entry("context", name)
                .orElseThrow(() -> refusal("has no context \"%s\". %s".formatted(name, chooseContext())));
        Section cluster = entry("cluster", context.text("cluster"))
                .filter(found -> !found.text("server").isEmpty())
                .orElseThrow(
                        () -> refusal("has no server for context \"%s\". Add one with \"kubectl config set-cluster\"."
                                .formatted(name)));
        Config config = Config.empty();
        Optional<Section> user = entry("user", context.text("user"));
        if (user.filter(found -> found.fields().hasNonNull("auth-provider")).isPresent()) {
            // fabric8 renews these tokens and stores them, for which it must have read the files itself.
            KubeConfigUtils.merge(
                    config,
                    name,
                    documents.stream()
                            .map(document ->
                                    KubeConfigUtils.parseConfig(document.file().toFile()))
                            .toArray(io.fabric8.kubernetes.api.model.Config[]::new));
        }
        config.setNamespace(context.optional("namespace"));
        copyCluster(cluster, config);
        user.ifPresent(found -> copyUser(found, cluster, config));
        return config;
    }

    private void copyCluster(Section cluster, Config config) {
        boolean insecure = cluster.fields().path("insecure-skip-tls-verify").asBoolean(false);
        String server = cluster.text("server");
        config.setMasterUrl((server.contains("://") ? server : "https://" + server).replaceFirst("/*$", "/"));
        config.setTrustCerts(insecure);
        config.setDisableHostnameVerification(insecure);
        config.setCaCertFile(cluster.path("certificate-authority"));
        config.setCaCertData(cluster.optional("certificate-authority-data"));
        config.setTlsServerName(cluster.optional("tls-server-name"));
        config.setHttpProxy(null);
        config.setHttpsProxy(Optional.ofNullable(cluster.optional("proxy-url"))
                .or(() -> Syntax.url(config.getMasterUrl()).flatMap(url -> Proxies.forServer(url, environment)))
                .orElse(null));
    }

    private void copyUser(Section user, Section cluster, Config config) {
        config.setClientCertFile(user.path("client-certificate"));
        config.setClientCertData(user.optional("client-certificate-data"));
        config.setClientKeyFile(user.path("client-key"));
        config.setClientKeyData(user.optional("client-key-data"));
        config.setUsername(user.optional("username"));
        config.setPassword(user.optional("password"));
        String tokenFile = user.path("tokenFile");
        if (tokenFile != null) {
            config.setOauthToken(readToken(tokenFile));
        } else if (!user.text("token").isEmpty()) {
            config.setOauthToken(user.text("token").strip());
        } else if (user.fields().hasNonNull("exec")) {
            var caller = new ExecLogin.Caller.Person(user.file(), environment);
            new PluginCredentials(new ExecLogin(user.fields().path("exec"), cluster.fields(), caller)).applyTo(config);
        }
        if (config.getClientKeyFile() != null || config.getClientKeyData() != null) {
            config.setClientKeyAlgo(Config.getKeyAlgorithm(config.getClientKeyFile(), config.getClientKeyData()));
        }
        if (!user.text("as").isEmpty()) {
            config.setImpersonateUsername(user.text("as"));
            config.setImpersonateGroups(
                    Json.texts(user.fields().path("as-groups")).toArray(String[]::new));
            Map<String, List<String>> extras = new HashMap<>();
            user.fields().path("as-user-extra").forEachEntry((key, values) -> extras.put(key, Json.texts(values)));
            config.setImpersonateExtras(extras);
        }
    }

    private String readToken(String file) {
        try {
            return Files.readString(Path.of(file)).strip();
        } catch (IOException e) {
            throw refusal("names the tokenFile %s, which cannot be read. Correct the path.".formatted(file));
        }
    }

    private String chooseContext() {
        String names =
                entries("context").map(entry -> entry.text("name")).distinct().collect(joining(", "));
        return names.isEmpty()
                ? "Name the %s's kubeconfig with %s.".formatted(target, target.fileFlag)
                : target == Target.HUB
                        ? "Give --context one of: %s.".formatted(names)
                        : "Name one of %s, or give %s.".formatted(names, target.fileFlag);
    }

    /** The first file to define a name wins. */
    private Optional<Section> entry(String kind, String name) {
        return entries(kind)
                .filter(entry ->
                        entry.text("name").equals(name) && entry.fields().hasNonNull(kind))
                .findFirst()
                .map(entry -> new Section(entry.file(), entry.fields().path(kind)));
    }

    private Stream<Section> entries(String kind) {
        return documents.stream()
                .flatMap(document -> document.fields()
                        .path(kind + "s")
                        .valueStream()
                        .map(entry -> new Section(document.file(), entry)));
    }

    private static String join(List<Path> files) {
        return files.stream().map(Path::toString).collect(joining(File.pathSeparator));
    }

    private CommandException refusal(String predicate) {
        return new CommandException(subject + " " + predicate);
    }
}
