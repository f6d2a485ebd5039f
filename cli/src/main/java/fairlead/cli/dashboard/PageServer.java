package fairlead.cli.dashboard;

import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.cli.client.ClusterClient;
import fairlead.cli.client.Types;
import fairlead.cli.dashboard.rows.Row;
import fairlead.cli.limits.CliLimits;
import fairlead.runtime.kube.ApiPath;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.time.Clock;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The page and its three routes. A request can only pick a job that is on the board; no part of the request reaches the hub. */
record PageServer(AccessControl access, Board board, ClusterClient hub, Clock clock)
        implements Handler<HttpServerRequest> {

    private static final String JSON = "application/json; charset=utf-8";
    private static final Map<String, String> HEADERS = Map.of(
            // With Trusted Types and no policy, the browser refuses to turn any string into markup.
            "Content-Security-Policy",
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
                    + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
                    + " require-trusted-types-for 'script'; trusted-types 'none'",
            "Cross-Origin-Resource-Policy",
            "same-origin",
            "X-Content-Type-Options",
            "nosniff",
            "Referrer-Policy",
            "no-referrer",
            "Cache-Control",
            "no-store");

    @Override
    public void handle(HttpServerRequest request) {
        HttpServerResponse response = request.response();
        response.headers().addAll(HEADERS);
        String path = Objects.requireNonNullElse(request.path(), "");
        if (!access.knowsHost(request.getHeader("Host"))) {
            refuse(response, 403, "The dashboard is not known by this name. Use the address that it printed.");
        } else if (!request.method().equals(HttpMethod.GET)) {
            refuse(response.putHeader("Allow", "GET"), 405, "The dashboard is read-only.");
        } else if (!path.startsWith("/api/")) {
            asset(path, response);
        } else if (!access.admits(request.getHeader("Authorization"))) {
            refuse(response, 401, "The token is missing or wrong. Use the address that the dashboard printed.");
        } else if (path.equals("/api/feed")) {
            feed(response);
        } else if (path.startsWith("/api/jobs/")) {
            job(path.substring("/api/jobs/".length()), response).ifPresent(row -> send(response, JSON, row.detail()));
        } else if (path.startsWith("/api/explanations/")) {
            job(path.substring("/api/explanations/".length()), response).ifPresent(row -> explain(row, response));
        } else {
            refuse(response, 404, "There is no such route.");
        }
    }

    private void asset(String path, HttpServerResponse response) {
        vertx().executeBlocking(() -> Assets.at(path))
                .onSuccess(found -> found.ifPresentOrElse(
                        asset -> send(response, asset.type(), asset.text()),
                        () -> refuse(response, 404, "There is no such file.")))
                .onFailure(failure -> refuse(response, 500, Text.cause(failure)));
    }

    private void feed(HttpServerResponse response) {
        if (board.openTabs() >= CliLimits.MAX_TABS) {
            refuse(response, 503, "%d tabs show this dashboard already. Close one.".formatted(CliLimits.MAX_TABS));
        } else {
            Feed.start(vertx(), board, response, clock, hub.address());
        }
    }

    private Optional<Row> job(String key, HttpServerResponse response) {
        Optional<Row> row = board.job(key).filter(found -> !found.detail().isEmpty());
        if (row.isEmpty()) {
            refuse(response, 404, "The dashboard knows no such job.");
        }
        return row;
    }

    private void explain(Row job, HttpServerResponse response) {
        String[] key = job.key().split("/", 2);
        ApiPath path =
                ApiPath.of(Types.INSPECTED_WORKLOAD).in(key[0]).named(key[1]).sub("explanation");
        hub.kube()
                .get(path)
                .onComplete(
                        answer -> send(response, JSON, answer.toString()),
                        failure ->
                                refuse(response, 502, hub.explain(path, failure).getMessage()));
    }

    Vertx vertx() {
        return hub.context().owner();
    }

    private static void refuse(HttpServerResponse response, int code, String why) {
        send(response.setStatusCode(code), JSON, Json.object().put("message", why) + "\n");
    }

    private static void send(HttpServerResponse response, String type, String body) {
        var unused = response.putHeader("Content-Type", type).end(body);
    }
}
