package fairlead.cli.dashboard;

import fairlead.cli.client.ClusterClient;
import fairlead.cli.client.LoopbackApi;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** A server on loopback that answers as a test says, also in ways that no API server does on demand. */
final class ScriptedHub implements AutoCloseable {
    final List<String> requests = new CopyOnWriteArrayList<>();

    volatile Consumer<HttpServerRequest> lists = answer(200, list());
    volatile Consumer<HttpServerRequest> watches = silence();

    private final Vertx vertx = Vertx.vertx();
    private final List<ClusterClient> clients = new ArrayList<>();
    private final int port = vertx.createHttpServer()
            .requestHandler(request -> {
                requests.add(request.method() + " " + request.uri());
                (request.getParam("watch") == null ? lists : watches).accept(request);
            })
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();

    ClusterClient client(Duration watchSilence) {
        ClusterClient client = LoopbackApi.at(port, watchSilence);
        clients.add(client);
        return client;
    }

    static Consumer<HttpServerRequest> answer(int code, String body) {
        return request -> request.response().setStatusCode(code).end(body);
    }

    static Consumer<HttpServerRequest> silence() {
        return request -> request.response().setChunked(true).writeHead();
    }

    static String list(String... items) {
        return "{\"metadata\": {\"resourceVersion\": \"7\"}, \"items\": [%s]}".formatted(String.join(",", items));
    }

    static String workload(String name, String container) {
        return """
                {"metadata": {"namespace": "team", "name": "%s", "resourceVersion": "9"},\
                 "spec": {"podSets": [{"name": "main", "count": 2, "template": {"spec": {"containers": [%s]}}}]}}\
                """.formatted(name, container);
    }

    @Override
    public void close() {
        clients.forEach(ClusterClient::close);
        vertx.close().await();
    }
}
