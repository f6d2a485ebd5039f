package fairlead.manager.fleet;

import fairlead.manager.limits.Thresholds;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Connections that have not shown a token yet. Use from one Vert.x context. */
final class UnauthenticatedConnections {
    private final Vertx vertx;
    private final Duration patience;

    /** Each connection with the timer that closes it, oldest first. */
    private final Map<HttpConnection, Long> waiting = new LinkedHashMap<>();

    UnauthenticatedConnections(Vertx vertx, Duration patience) {
        this.vertx = vertx;
        this.patience = patience;
    }

    /** At capacity the oldest connection is closed. An agent sends its token at once, so idle connections cannot keep it out. */
    void enter(HttpConnection connection) {
        if (waiting.size() >= Thresholds.MAX_UNAUTHENTICATED_CONNECTIONS) {
            expel(waiting.keySet().iterator().next());
        }
        waiting.put(connection, vertx.setTimer(patience.toMillis(), id -> expel(connection)));
        connection.closeHandler(unused -> leave(connection));
    }

    void leave(HttpConnection connection) {
        Optional.ofNullable(waiting.remove(connection)).ifPresent(vertx::cancelTimer);
    }

    private void expel(HttpConnection connection) {
        leave(connection);
        connection.close();
    }
}
