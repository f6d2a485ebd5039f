package fairlead.runtime.kube;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Text;
import fairlead.api.kube.Change;
import fairlead.api.kube.OversizedJson;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.runtime.process.Program;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.vertx5.Vertx5HttpClientFactory;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.ext.web.client.WebClientOptions;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** One API server, without blocking. Answers arrive on the caller's Vert.x context, and never as a failure. */
public final class KubeClient {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(10);
    /** Above what any caller keeps in flight, so that a request never waits for a connection past its lease. */
    private static final int CONNECTIONS = 64;

    /** Each log holds one for as long as it is read. These are more than an agent's limits on logs let it take. */
    private static final int LOG_CONNECTIONS = 640;

    private static final Duration LOG_HEAD_TIMEOUT = Duration.ofSeconds(30);

    /** A server that asks for more is asked again after this. */
    private static final long LONGEST_PAUSE_SECONDS = 30;

    /** An API server sends a bookmark on each watch about once a minute, so one that is silent for longer is dead. */
    private static final Duration WATCH_SILENCE = Duration.ofSeconds(100);

    private final Vertx vertx;
    private final HttpClient client;
    private final Duration watchSilence;
    private final String server;

    private final Supplier<Future<?>> readyForMore;
    private volatile long pausedUntil = System.nanoTime();

    private KubeClient(
            Vertx vertx, HttpClient client, String server, Duration watchSilence, Supplier<Future<?>> readyForMore) {
        this.readyForMore = readyForMore;
        this.vertx = vertx;
        this.client = client;
        this.server = server.replaceAll("/+$", "");
        this.watchSilence = watchSilence;
    }

    public static Future<KubeClient> connect(Vertx vertx, Config config) {
        return connect(vertx, config, WATCH_SILENCE);
    }

    static Future<KubeClient> connect(Vertx vertx, Config config, Duration watchSilence) {
        // fabric8 would resend a create after an unclear answer, unseen. Callers decide about retries.
        config.setRequestRetryBackoffLimit(0);
        config.setUserAgent("fairlead/" + Program.version());
        Vertx5HttpClientFactory factory = new Vertx5HttpClientFactory(vertx) {
            @Override
            protected void additionalConfig(WebClientOptions http, WebSocketClientOptions sockets, PoolOptions pool) {
                pool.setHttp1MaxSize(CONNECTIONS + LOG_CONNECTIONS);
                // fabric8 would trust the JVM's roots as well, and so anyone who can get a certificate for the host.
                ownAuthority(config).ifPresent(authority -> {
                    http.setTrustOptions(authority);
                    sockets.setTrustOptions(authority);
                });
            }
        };
        // Only its HTTP client: the typed one would load every model class of Kubernetes.
        return vertx.executeBlocking(
                () -> new KubeClient(
                        vertx,
                        factory.newBuilder(config).build(),
                        config.getMasterUrl(),
                        watchSilence,
                        Future::succeededFuture),
                false);
    }

    /** The same connection, for watches whose listeners hand their work on: a first list asks this before each further page. */
    public KubeClient pacedBy(Supplier<Future<?>> caughtUp) {
        return new KubeClient(vertx, client, server, watchSilence, caughtUp);
    }

    public String server() {
        return server;
    }

    /** What is left of the time for which the server, by Retry-After, has asked to be left alone. */
    public Duration pauseAsked() {
        return Duration.ofNanos(Math.max(0, pausedUntil - System.nanoTime()));
    }

    public Future<Reply> send(Request request) {
        return send(request, DEFAULT_TIMEOUT);
    }

    /** The server is told the timeout too, which bounds how late an unanswered write can land. */
    public Future<Reply> send(Request request, Duration timeout) {
        String collection = collection(request);
        String object = collection + "/" + escape(request.key().name());
        String query = "?timeout=" + timeout.toMillis() + "ms" + parameters(request.parameters());
        // The manager's webhooks know its own patches by this.
        String patchQuery = query + "&fieldManager=" + Names.FIELD_MANAGER;
        String body = request.body().toString();
        String json = "application/json";
        String mergePatch = "application/merge-patch+json";
        return exchange(
                switch (request.verb()) {
                    case GET -> to(object + query);
                    case LIST -> to(collection + query + selection(request));
                    case CREATE -> to(collection + query).post(json, body);
                    case PATCH -> to(object + patchQuery).patch(mergePatch, body);
                    case PATCH_STATUS -> to(object + "/status" + patchQuery).patch(mergePatch, body);
                    case DELETE -> to(object + query).delete(json, body);
                },
                timeout);
    }

    /** Reads a path that is no object, such as {@code /version} or {@code /apis}. */
    public Future<Reply> discover(String path) {
        return exchange(to(path), DEFAULT_TIMEOUT);
    }

    /** Opens a body that may never end, such as a pod's log. Unlike the other calls, it fails if no answer comes. */
    public Future<StreamedResponse> download(String path) {
        return download(to(path));
    }

    /** As {@link #download}, and the server may compress the body. */
    Future<StreamedResponse> downloadGzipped(String path) {
        return download(to(path).setHeader("Accept-Encoding", "gzip"));
    }

    private Future<StreamedResponse> download(HttpRequest.Builder builder) {
        HttpRequest request = builder.setHeader("Accept", "application/json, */*")
                .timeout(LOG_HEAD_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .build();
        try {
            return StreamedResponse.open(vertx.getOrCreateContext(), client, request);
        } catch (IllegalStateException | KubernetesClientException closed) {
            return Future.failedFuture(closed);
        }
    }

    /** Starts a watch. The listener is called in order, on the caller's context. */
    public Watch watch(Watch.Scope scope, Consumer<Change> listener) {
        return new Watch(vertx, new ResponseReader(vertx, this, watchSilence), scope, listener, readyForMore);
    }

    public Future<Void> close() {
        return vertx.executeBlocking(
                        () -> {
                            client.close();
                            return true;
                        },
                        false)
                .mapEmpty();
    }

    private HttpRequest.Builder to(String path) {
        return client.newHttpRequestBuilder().uri(server + path).header("Accept", "application/json");
    }

    private Future<Reply> exchange(HttpRequest.Builder request, Duration timeout) {
        // A little longer than the server's, so that its own answer to a timeout arrives first.
        long millis = timeout.toMillis() + 250;
        try {
            CompletableFuture<HttpResponse<byte[]>> response = client.sendAsync(
                    request.timeout(millis, TimeUnit.MILLISECONDS).build(), byte[].class);
            return Future.fromCompletionStage(response, vertx.getOrCreateContext())
                    // fabric8's timeout ends with the headers; a body may stall too.
                    .timeout(2 * millis, TimeUnit.MILLISECONDS)
                    .onSuccess(this::notePause)
                    .map(KubeClient::interpret)
                    .otherwise(failure -> new Reply.Unknown(Text.cause(failure)));
        } catch (IllegalStateException | KubernetesClientException closed) {
            return Future.succeededFuture(new Reply.Unknown(Text.cause(closed)));
        }
    }

    private void notePause(HttpResponse<byte[]> response) {
        String asked = Objects.requireNonNullElse(response.header("Retry-After"), "");
        if (response.code() == 429 && asked.matches("[0-9]{1,9}")) {
            pausedUntil = System.nanoTime()
                    + TimeUnit.SECONDS.toNanos(Math.min(Long.parseLong(asked), LONGEST_PAUSE_SECONDS));
        }
    }

    private static Optional<PemTrustOptions> ownAuthority(Config config) {
        String data = Objects.requireNonNullElse(config.getCaCertData(), "");
        String file = Objects.requireNonNullElse(config.getCaCertFile(), "");
        if (config.isTrustCerts() || (data.isEmpty() && file.isEmpty())) {
            return Optional.empty();
        }
        return Optional.of(
                data.isEmpty()
                        ? new PemTrustOptions().addCertPath(file)
                        : new PemTrustOptions()
                                .addCertValue(
                                        Buffer.buffer(Base64.getMimeDecoder().decode(data))));
    }

    private static Reply interpret(HttpResponse<byte[]> response) {
        int code = response.code();
        JsonNode body = parse(response.body());
        if (code / 100 == 2 && body instanceof ObjectNode object) {
            ManagedFields.keepStatusWriters(object);
            return new Reply.Ok(object);
        }
        String stated = Json.text(body.path("message"));
        String message = stated.isEmpty() ? "HTTP " + code + " without an API status" : Text.oneLine(stated);
        return code / 100 == 4 && code != 408 ? new Reply.Refused(code, message) : new Reply.Unknown(message);
    }

    private static JsonNode parse(byte @Nullable [] body) {
        try {
            return body == null ? MissingNode.getInstance() : OversizedJson.read(body, Json.MAPPER::readTree);
        } catch (JacksonException notFromAnApiServer) {
            return MissingNode.getInstance();
        }
    }

    private static String collection(Request request) {
        ResourceType type = request.type();
        String namespace = request.key().namespace();
        return (type.group().isEmpty() ? "/api/" : "/apis/")
                + type.apiVersion()
                + (namespace.isEmpty() ? "" : "/namespaces/" + escape(namespace))
                + "/" + type.plural();
    }

    /** Events have no labels, so the body of a list of them holds the query's parameters instead. */
    private static String selection(Request request) {
        Map<String, String> terms = Json.strings(request.body());
        if (request.type().equals(ResourceType.EVENT)) {
            return parameters(terms);
        }
        return "&labelSelector="
                + escape(terms.entrySet().stream()
                        .map(label -> label.getKey() + "=" + label.getValue())
                        .collect(Collectors.joining(",")));
    }

    private static String parameters(Map<String, String> parameters) {
        return parameters.entrySet().stream()
                .map(parameter -> "&" + parameter.getKey() + "=" + escape(parameter.getValue()))
                .collect(Collectors.joining());
    }

    private static String escape(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8);
    }
}
