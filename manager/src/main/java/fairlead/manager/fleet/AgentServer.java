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
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * The TLS WebSocket that agents dial. The token is checked before the upgrade.
 *
 * @param fleet empty until this manager leads and has read the hub
 * @param isReadingHub true from when this manager leads until it has read the hub
 */
public record AgentServer(Vertx vertx, Supplier<Optional<Fleet>> fleet, BooleanSupplier isReadingHub) {
    private static final String BEARER = "Bearer ";

    public Future<HttpServer> start(Address address, PemKeyCertOptions identity) {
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
                .requestHandler(request -> held(request, System.nanoTime() + Timeouts.LONGEST_AGENT_HOLD.toNanos())
                        .onSuccess(over -> handle(request, unauthenticated)));
        return address.listen(server, "--agent-listen");
    }

    /**
     * Delays a request while a new leader reads the hub. A refused agent dials again at once, and the TLS handshakes of
     * a whole fleet would slow that reading down.
     */
    private Future<?> held(HttpServerRequest request, long deadline) {
        if (!isReadingHub.getAsBoolean() || System.nanoTime() - deadline > 0) {
            return Future.succeededFuture();
        }
        request.pause();
        return vertx.timer(Timeouts.AGENT_HOLD_CHECK.toMillis()).compose(due -> held(request, deadline));
    }

    private void handle(HttpServerRequest request, UnauthenticatedConnections unauthenticated) {
        Fleet leading = fleet.get().orElse(null);
        if (leading == null) {
            refuse(request, 503, "This manager is not leading.");
            return;
        }
        String path = Objects.requireNonNullElse(request.path(), "");
        if (!path.startsWith(Wire.PATH)) {
            refuse(request, 404, "Agents dial " + Wire.PATH + "CLUSTER.");
            return;
        }
        String cluster = path.substring(Wire.PATH.length());
        String header = Objects.requireNonNullElse(request.getHeader("Authorization"), "");
        String token = header.startsWith(BEARER) ? header.substring(BEARER.length()) : "";
        Optional<Fleet.Refusal> refusal = leading.refusal(cluster, token);
        if (refusal.isPresent()) {
            refuse(request, refusal.get().status(), refusal.get().why());
            return;
        }
        request.toWebSocket().onSuccess(socket -> {
            unauthenticated.leave(request.connection());
            leading.dialledIn(cluster, token, socket);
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
