package fairlead.manager.logs;

import static fairlead.manager.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.agent.logs.LogServer;
import fairlead.api.Json;
import fairlead.api.inspect.Route;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.protocol.Message;
import fairlead.manager.apiserver.ApiCall;
import fairlead.manager.apiserver.ApiError;
import fairlead.manager.fleet.LogChannel;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.socket.SocketPeer;
import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.WebSocketClient;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/**
 * The manager's and the agent's logs, joined by a WebSocket, between an HTTP client and a stub of a worker's API
 * server. All of it is on loopback and on one event loop.
 */
@Timeout(60)
abstract class LogsFixture {
    static final String HOST = "127.0.0.1";
    static final String RUNNING = "{type: Admitted, status: 'True'}";
    static final String FAILED = RUNNING + ", {type: Finished, status: 'True', reason: Failed}";
    static final String SUCCEEDED = RUNNING + ", {type: Finished, status: 'True', reason: Succeeded}";

    final Vertx vertx = Vertx.vertx();
    final List<Request> hubRequests = new CopyOnWriteArrayList<>();
    final List<HttpServerRequest> logRequests = new CopyOnWriteArrayList<>();
    volatile Consumer<HttpServerRequest> kubelet = request -> request.response().end("hello\n");
    volatile Supplier<String> pod = () -> pod("hub-1", "pod-uid");
    LogChannel link;
    JobLogs logs;
    SocketPeer agentEnd;

    private final Context context = vertx.getOrCreateContext();
    private final HttpClient client = vertx.createHttpClient(new PoolOptions().setHttp1MaxSize(100));
    private final WebSocketClient sockets = vertx.createWebSocketClient();
    private KubeClient kube;
    private int port;
    private int version;

    @BeforeEach
    void connect() {
        Config config = Config.empty();
        config.setMasterUrl("http://" + HOST + ":"
                + on(() -> vertx.createHttpServer()
                                .requestHandler(this::asWorker)
                                .listen(0, HOST))
                        .actualPort());
        kube = on(() -> KubeClient.connect(vertx, config));
        port = on(() -> vertx.createHttpServer()
                        .requestHandler(this::asManager)
                        .webSocketHandler(socket -> {
                            SocketPeer peer = new SocketPeer(vertx, socket);
                            link = new LogChannel("w1", peer::send);
                            peer.listen(
                                    message -> {
                                        if (message instanceof Message.LogPart part) {
                                            link.heard(part);
                                        }
                                    },
                                    link::closed);
                        })
                        .listen(0, HOST))
                .actualPort();
        on(() -> sockets.connect(port, HOST, "/").onSuccess(socket -> {
            agentEnd = new SocketPeer(vertx, socket);
            LogServer server = new LogServer(vertx, kube, agentEnd, "hub-1");
            agentEnd.listen(server::obey, why -> server.close());
        }));
        until(() -> link != null);
        logs = new JobLogs(vertx, cluster -> Optional.of(link), this::asHub, "fairlead-system");
        workloadIs(RUNNING);
    }

    @AfterEach
    void disconnect() {
        on(kube::close);
        vertx.close().await();
    }

    static String pod(String origin, String uid) {
        return yaml("""
                metadata:
                  name: train-0
                  uid: %s
                  labels: {kueue.x-k8s.io/multikueue-origin: %s, fairlead.dev/workload-uid: uid, fairlead.dev/attempt: '1'}
                spec: {containers: [{name: main}]}
                status: {containerStatuses: [{name: main, state: {running: {}}}]}
                """.formatted(uid, origin)).toString();
    }

    void workloadIs(String conditions) {
        Change change = new Change.Stored(HubTypes.WORKLOAD, yaml("""
                metadata: {namespace: ml, name: train, uid: uid, resourceVersion: '%d', finalizers: [kueue.x-k8s.io/resource-in-use]}
                status: {clusterName: w1, admission: {clusterQueue: q}, conditions: [%s]}
                """.formatted(++version, conditions)));
        run(() -> logs.observe(change));
    }

    /** The response is paused. */
    HttpClientResponse get(String query) {
        return on(() -> client.request(HttpMethod.GET, port, HOST, "/log?" + query)
                .compose(HttpClientRequest::send)
                .map(response -> response.exceptionHandler(closed -> {}).pause()));
    }

    String text(HttpClientResponse response) {
        return on(() -> response.resume().body()).toString();
    }

    <T> T on(Supplier<Future<T>> action) {
        Promise<T> result = Promise.promise();
        context.runOnContext(
                turn -> Future.succeededFuture().compose(ready -> action.get()).onComplete(result));
        return result.future().timeout(30, TimeUnit.SECONDS).await();
    }

    void run(Runnable action) {
        on(() -> {
            action.run();
            return Future.succeededFuture();
        });
    }

    /** The condition is tested on the event loop. */
    void until(BooleanSupplier condition) {
        for (int tries = 0; !on(() -> vertx.timer(10).map(due -> condition.getAsBoolean())); tries++) {
            assertThat(tries).as("tries of the condition").isLessThan(2_000);
        }
    }

    /** The stub ignores selectors, so that only the agent's own check keeps other pods out. */
    private void asWorker(HttpServerRequest request) {
        if (request.path().endsWith("/log")) {
            logRequests.add(request);
            kubelet.accept(request);
        } else {
            request.response().end("{\"items\": [%s]}".formatted(pod.get()));
        }
    }

    private void asManager(HttpServerRequest request) {
        ApiCall call = new ApiCall(Route.LOG, "", new ObjectKey("ml", "train"), null, request, Json.object());
        Future.succeededFuture().compose(ready -> logs.answer(call)).onFailure(failure -> {
            if (request.response().headWritten()) {
                request.response().reset();
            } else {
                request.response().setStatusCode(((ApiError) failure).code()).end(failure.getMessage());
            }
        });
    }

    private Future<Reply> asHub(Request request) {
        hubRequests.add(request);
        return Future.succeededFuture(hubRequests.stream()
                .filter(earlier -> earlier.verb() == Request.Verb.CREATE)
                .<Reply>map(created -> new Reply.Ok(created.body()))
                .findFirst()
                .orElse(new Reply.Refused(404, "not found")));
    }
}
