package fairlead.cli.client;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.inspect.ApiGroup;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.cli.limits.CliLimits;
import fairlead.runtime.kube.ApiException;
import fairlead.runtime.kube.ApiPath;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.socket.Proxies;
import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.net.ProxyOptions;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import tools.jackson.databind.JsonNode;

/** Lets a command wait for a {@link KubeClient}. Calls may come from any thread, and throw {@link CommandException}. */
public final class ClusterClient implements AutoCloseable {
    private static final String METADATA_ONLY =
            "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

    private static final Set<String> AGGREGATED = Set.of(ApiGroup.INSPECT.id(), ApiGroup.VISIBILITY.id());

    private final Target target;
    private final Config config;

    /** How errors name the cluster: "the hub at https://…". */
    private final String subject;

    private final Context context;
    private final KubeClient kube;

    public ClusterClient(Target target, Config config, Duration timeout) {
        this(target, config, timeout, CliLimits.WATCH_LENGTH, CliLimits.WATCH_SILENCE);
    }

    ClusterClient(Target target, Config config, Duration timeout, Duration watchLength, Duration watchSilence) {
        this.config = config;
        this.target = target;
        subject = "the %s at %s".formatted(target, address());
        // Unlike Vert.x's own resolver, the JDK's resolver finds the names that a VPN adds.
        System.setProperty("vertx.disableDnsResolver", "true");
        var files = new FileSystemOptions().setClassPathResolvingEnabled(false).setFileCachingEnabled(false);
        context = Vertx.vertx(new VertxOptions()
                        .setEventLoopPoolSize(1)
                        .setUseDaemonThread(true)
                        .setFileSystemOptions(files))
                .getOrCreateContext();
        config.setConnectionTimeout(Math.toIntExact(timeout.toMillis()));
        try {
            var unused = URI.create(config.getMasterUrl());
            // fabric8 knows fewer forms of proxy than kubectl does, so it is not shown the proxy.
            Optional<ProxyOptions> proxy =
                    Optional.ofNullable(config.getHttpsProxy()).map(Proxies::parse);
            config.setHttpsProxy(null);
            // The user agent becomes the field manager, which tells the CLI's writes from the manager's.
            var options = new KubeClient.Options("fairlead-cli", timeout, watchLength, watchSilence, proxy);
            kube = onContext(() -> KubeClient.connect(context.owner(), config, options));
        } catch (CompletionException | IllegalArgumentException | InvalidInputException e) {
            close();
            throw unusable(e);
        }
    }

    /** The client behind this one, for code that runs on {@link #context} and must not block. */
    public KubeClient kube() {
        return kube;
    }

    public Context context() {
        return context;
    }

    /** The API server's URL, without any password in it. */
    public String address() {
        return config.getMasterUrl().replaceFirst("//[^/]*@", "//");
    }

    /** The name that the server's certificate must bear in place of its address; empty if the kubeconfig gives none. */
    public String tlsServerName() {
        return Objects.requireNonNullElse(config.getTlsServerName(), "");
    }

    /** The CAs that the kubeconfig names for the API server, in PEM form; empty if it names none. */
    public String authorities() {
        try {
            return KubeClient.authorities(config);
        } catch (UncheckedIOException | IllegalArgumentException e) {
            throw unusable(e);
        }
    }

    /** Whether the kubeconfig has the API server's certificate checked at all. */
    public boolean isVerified() {
        return !config.isTrustCerts();
    }

    /** The resources of one version of a group, without subresources. None if that version is not served. */
    public List<ResourceType> served(String group, String version) {
        ApiPath path = ApiPath.of(new ResourceType(group, version, "", ""));
        return CommandException.unless(e -> e.httpCode() == 404, () -> get(path)).stream()
                .flatMap(list -> list.path("resources").valueStream())
                .map(found ->
                        new ResourceType(group, version, Json.text(found.path("name")), Json.text(found.path("kind"))))
                .filter(type -> !type.plural().contains("/"))
                .toList();
    }

    public JsonNode get(ApiPath path) {
        return await(path, () -> kube.get(path));
    }

    /** Gives up sooner than other requests do. A patience of zero has no limit. */
    public JsonNode get(ApiPath path, Duration patience) {
        return patience.isZero()
                ? get(path)
                : await(path, () -> kube.get(path).timeout(patience.toNanos(), TimeUnit.NANOSECONDS));
    }

    /** Empty if the object does not exist. A type that is not served is still a failure. */
    public Optional<JsonNode> find(ApiPath path) {
        return CommandException.unless(CommandException::isNotFound, () -> get(path));
    }

    public List<JsonNode> list(ApiPath path) {
        List<JsonNode> items = new ArrayList<>();
        forEach(path, items::add);
        return items;
    }

    /** Reads a list without holding all its items. The action runs on the event loop, so it must not block. */
    public void forEach(ApiPath path, Consumer<JsonNode> action) {
        forEach(path, KubeClient.JSON, action);
    }

    /** As {@link #forEach}, with items that may hold only their metadata. */
    public void forEachMetadata(ApiPath path, Consumer<JsonNode> action) {
        forEach(path, METADATA_ONLY, action);
    }

    private void forEach(ApiPath path, String accept, Consumer<JsonNode> action) {
        await(
                path,
                () -> kube.list(path, accept, item -> {
                    try {
                        action.accept(item);
                    } catch (RuntimeException notTheNetwork) {
                        throw CommandException.of(notTheNetwork);
                    }
                }));
    }

    public JsonNode post(ApiPath path, JsonNode body) {
        return await(path, () -> kube.write("POST", path, KubeClient.JSON, body));
    }

    public JsonNode mergePatch(ApiPath path, JsonNode patch) {
        return await(path, () -> kube.write("PATCH", path, KubeClient.MERGE_PATCH, patch));
    }

    /** For built-in kinds: it merges lists such as a pod's containers by name. */
    public JsonNode strategicPatch(ApiPath path, JsonNode patch) {
        return await(path, () -> kube.write("PATCH", path, "application/strategic-merge-patch+json", patch));
    }

    /** Deletes the object that was read, and not a later object of the same name. */
    public void delete(ApiPath path, Meta stored) {
        JsonNode options =
                Request.delete(path.type(), stored.key(), stored.uid()).body();
        CommandException.unless(
                CommandException::isNotFound,
                () -> await(path, () -> kube.write("DELETE", path, KubeClient.JSON, options)));
    }

    /** A body that may never end, such as a log. Only the wait for its start has a time limit. */
    public InputStream stream(ApiPath path) {
        return await(path, () -> kube.downloadBlocking(path));
    }

    /** Makes a call on the event loop, and waits for it. A failure is worded as one of a request to {@code path}. */
    public <T> T await(ApiPath path, Supplier<Future<T>> call) {
        try {
            return onContext(call);
        } catch (CompletionException e) {
            throw explain(path, e);
        }
    }

    private <T> T onContext(Supplier<Future<T>> call) {
        return CompletableFuture.supplyAsync(call, task -> context.runOnContext(unused -> task.run()))
                .thenCompose(Future::toCompletionStage)
                .join();
    }

    /** Waits for the event loop to end, since a JVM that exits waits 0.3 s for any thread that is still in a system call. */
    @Override
    public void close() {
        context.owner()
                .close()
                .toCompletionStage()
                .toCompletableFuture()
                .exceptionally(harmless -> null)
                .completeOnTimeout(null, CliLimits.CLOSE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** Turns each way in which a request can fail into one sentence and a remedy. */
    public CommandException explain(ApiPath path, Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof CommandException worded) {
                return worded;
            } else if (cause instanceof Problem.Failure known) {
                return new CommandException(known.problem().message());
            } else if (cause instanceof ApiException refusal) {
                return refused(path.type(), refusal.code(), refusal.statusMessage());
            } else if (cause instanceof TimeoutException) {
                return unanswered("did not answer in time. Check that it is up, or raise --request-timeout.");
            } else if (cause instanceof SSLException) {
                return new CommandException(
                        "%s failed the TLS handshake (%s). Check the server and the certificates in the kubeconfig."
                                .formatted(subject, Text.cause(failure)));
            }
        }
        return unanswered("cannot be reached (%s). Check that it is up, and that %s names it."
                .formatted(Text.cause(failure), target.chooser));
    }

    private CommandException unusable(Throwable failure) {
        return new CommandException(
                "%s has an unusable address, proxy, certificate or key (%s). Correct it in the kubeconfig, or in HTTPS_PROXY."
                        .formatted(subject, Text.cause(failure)));
    }

    private CommandException refused(ResourceType type, int code, String message) {
        // A path that nobody serves is answered in plain text, or with a stock phrase.
        boolean unserved = message.isEmpty() || message.startsWith("the server could not find the requested resource");
        if (code == 404 && !unserved) {
            return new CommandException(ExitCode.NOT_FOUND, code, message);
        }
        String said = message.isEmpty() ? "no details" : message;
        String resource = type.plural().isEmpty() ? type.apiVersion() : type.qualifiedPlural() + " " + type.version();
        boolean aggregated = AGGREGATED.contains(type.group());
        String predicate;
        if (aggregated && code == 404) {
            predicate =
                    "does not serve %s: the aggregated API is off. Start the manager without --aggregated-api=false."
                            .formatted(type.group());
        } else if (aggregated && code == 503 && (unserved || said.equals("service unavailable"))) {
            predicate = "cannot reach the manager: the aggregated API is unavailable. Run \"fairlead doctor\".";
        } else if (aggregated && !unserved && code != 401 && code != 403) {
            // The manager's own messages come with their remedy.
            return new CommandException(ExitCode.FAILED, code, message);
        } else {
            predicate = switch (code) {
                case 200 ->
                    "sent %s that this program cannot read. Check that it is the right cluster, and of the same version."
                            .formatted(resource);
                case 401 -> "rejected your credentials. Log in again, or renew them in the kubeconfig.";
                case 403 -> "denied access (%s). Ask its administrator for that permission.".formatted(said);
                case 404 ->
                    "does not serve " + resource + ". Check that this context is the hub, and install the CRDs"
                            + " with \"kubectl apply --server-side -f deploy/crds\".";
                case 400, 409, 422 -> "refused the request: " + said;
                default -> "answered %d (%s). Try again, or check its API server.".formatted(code, said);
            };
        }
        return new CommandException(ExitCode.FAILED, code, subject + " " + predicate);
    }

    private CommandException unanswered(String predicate) {
        return new CommandException(ExitCode.FAILED, CommandException.UNANSWERED, subject + " " + predicate);
    }
}
