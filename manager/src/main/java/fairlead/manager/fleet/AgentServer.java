package fairlead.manager.fleet;

import fairlead.api.protocol.Wire;
import fairlead.manager.limits.Timeouts;
import fairlead.runtime.socket.Address;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.PemKeyCertOptions;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The TLS WebSocket that agents dial. The token is checked before the upgrade. */
public final class AgentServer {
    private static final String BEARER = "Bearer ";

    private AgentServer() {}

    /** {@code fleet} is empty until this manager leads and has read the hub. {@code isReadingHub} is true in between. */
    public static Future<HttpServer> start(
            Vertx vertx,
            Address address,
            PemKeyCertOptions identity,
            Supplier<Optional<Fleet>> fleet,
            BooleanSupplier isReadingHub) {
        HttpServerOptions options = new HttpServerOptions()
                .setSsl(true)
                .setKeyCertOptions(identity)
                .setIdleTimeout(Timeouts.IDLE_AGENT_SECONDS)
                // A compressed frame would be inflated before its size is checked.
                .setPerFrameWebSocketCompressionSupported(false)
                .setPerMessageWebSocketCompressionSupported(false)
                .setMaxWebSocketMessageSize(Wire.MAX_MESSAGE_BYTES);
        UnauthenticatedConnections unauthenticated = new UnauthenticatedConnections(vertx, Timeouts.AGENT_GREETING);
        HttpServer server = vertx.createHttpServer(options)
                .connectionHandler(unauthenticated::enter)
                .requestHandler(request -> held(vertx, request, isReadingHub, Timeouts.LONGEST_AGENT_HOLD)
                        .onSuccess(over -> fleet.get()
                                .ifPresentOrElse(
                                        leading -> handle(request, leading, unauthenticated),
                                        () -> refuse(request, 503, "This manager is not leading."))));
        return address.listen(server, "--agent-listen");
    }

    /**
     * Delays a request while a new leader reads the hub. A refused agent dials again at once, and the TLS handshakes of
     * a whole fleet would slow that reading down.
     */
    private static Future<?> held(Vertx vertx, HttpServerRequest request, BooleanSupplier isReading, Duration left) {
        if (!isReading.getAsBoolean() || left.isNegative()) {
            return Future.succeededFuture();
        }
        request.pause();
        long start = System.nanoTime();
        return vertx.timer(Timeouts.AGENT_HOLD_CHECK.toMillis())
                .compose(due -> held(vertx, request, isReading, left.minusNanos(System.nanoTime() - start)));
    }

    private static void handle(HttpServerRequest request, Fleet fleet, UnauthenticatedConnections unauthenticated) {
        String path = Objects.requireNonNullElse(request.path(), "");
        if (!path.startsWith(Wire.PATH)) {
            refuse(request, 404, "Agents dial " + Wire.PATH + "CLUSTER.");
            return;
        }
        String cluster = path.substring(Wire.PATH.length());
        String header = Objects.requireNonNullElse(request.getHeader("Authorization"), "");
        String token = header.startsWith(BEARER) ? header.substring(BEARER.length()) : "";
        if (!fleet.isToken(cluster, token)) {
            if (!token.isEmpty()) {
                fleet.tokenRejected(cluster);
            }
            refuse(request, 401, "The token is not that of this cluster.");
            return;
        }
        Optional<String> full = fleet.whyFull(cluster);
        if (full.isPresent()) {
            refuse(request, 429, full.get());
            return;
        }
        request.toWebSocket().onSuccess(socket -> {
            unauthenticated.leave(request.connection());
            fleet.dialledIn(cluster, token, socket);
        });
    }

    private static void refuse(HttpServerRequest request, int status, String why) {
        request.response()
                .setStatusCode(status)
                .putHeader("Content-Type", "text/plain")
                .end(why + "\n")
                .onComplete(sent -> request.connection().close());
    }
}
