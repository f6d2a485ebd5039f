package fairlead.cli.dashboard;

import fairlead.cli.client.ClusterClient;
import fairlead.cli.client.LoopbackApi;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** A server on loopback that answers as a test says, also in ways that no API server does on demand. */
final class ScriptedHub implements AutoCloseable {
    final List<String> requests = new CopyOnWriteArrayList<>();

    volatile Consumer<HttpServerRequest> lists = answer(200, list());
    volatile Consumer<HttpServerRequest> watches = answer(200, "");

    private final Vertx vertx = Vertx.vertx();
    private final ClusterClient api = LoopbackApi.at(vertx.createHttpServer()
            .requestHandler(request -> {
                requests.add(request.method() + " " + request.uri());
                (request.getParam("watch") == null ? lists : watches).accept(request);
            })
            .listen(0, "127.0.0.1")
            .await()
            .actualPort());

    HubReader reader(Duration patience) {
        return new HubReader(api, Duration.ZERO, patience);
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
        api.close();
        vertx.close().await();
    }
}
