package fairlead.cli.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.inspect.Route;
import fairlead.api.kube.ObjectKey;
import fairlead.cli.client.ClusterClient;
import fairlead.cli.limits.CliLimits;
import fairlead.runtime.kube.ApiPath;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The page and its three routes. A request can only pick a job that is on the board; no part of the request reaches the hub. */
record PageServer(AccessControl access, Board board, ClusterClient hub, Clock clock)
        implements Handler<HttpServerRequest> {

    private static final String JSON = "application/json; charset=utf-8";
    private static final Pattern ASSET = Pattern.compile("/[a-z-]+\\.([a-z]+)");
    private static final Map<String, String> ASSET_TYPES = Map.of(
            "html", "text/html; charset=utf-8",
            "css", "text/css; charset=utf-8",
            "js", "text/javascript; charset=utf-8",
            "svg", "image/svg+xml");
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

    /** The files of the page hold no data, and so need no token. */
    private void asset(String path, HttpServerResponse response) {
        Matcher file = ASSET.matcher(path.equals("/") ? "/index.html" : path);
        String type = file.matches() ? ASSET_TYPES.getOrDefault(file.group(1), "") : "";
        vertx().executeBlocking(() -> type.isEmpty() ? Optional.<String>empty() : readAsset(file.group()))
                .onSuccess(found -> found.ifPresentOrElse(
                        text -> send(response, type, text), () -> refuse(response, 404, "There is no such file.")))
                .onFailure(failure -> refuse(response, 500, Text.cause(failure)));
    }

    private static Optional<String> readAsset(String path) throws IOException {
        try (InputStream content = PageServer.class.getResourceAsStream("page" + path)) {
            return content == null ? Optional.empty() : Optional.of(new String(content.readAllBytes(), UTF_8));
        }
    }

    /** Sends one tab the changed rows as lines of JSON, no faster than it reads them. */
    private void feed(HttpServerResponse response) {
        if (board.openTabs() >= CliLimits.MAX_TABS) {
            refuse(response, 503, "%d tabs show this dashboard already. Close one.".formatted(CliLimits.MAX_TABS));
            return;
        }
        Board.Tab tab = board.open();
        long timer = vertx().setPeriodic(CliLimits.FEED_TICK.toMillis(), id -> {
            tab.tick();
            flush(tab, response);
        });
        response.putHeader("Content-Type", "application/x-ndjson; charset=utf-8")
                .setChunked(true)
                .drainHandler(drained -> flush(tab, response))
                .closeHandler(closed -> {
                    vertx().cancelTimer(timer);
                    tab.close();
                });
        flush(tab, response);
    }

    private void flush(Board.Tab tab, HttpServerResponse response) {
        while (!response.closed() && !response.writeQueueFull() && tab.hasUnsent()) {
            var unused = response.write(tab.next(clock.instant()).put("hub", hub.address()) + "\n");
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
        ApiPath path = ApiPath.of(Route.EXPLANATION, new ObjectKey(key[0], key[1]));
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
