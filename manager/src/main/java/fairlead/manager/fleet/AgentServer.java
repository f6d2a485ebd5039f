package fairlead.manager.fleet;

import fairlead.api.protocol.Wire;
import fairlead.runtime.socket.Address;
import io.vertx.core.Future;
import io.vertx.core.Promise;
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
    private static final Duration TOKEN_PATIENCE = Duration.ofSeconds(10);
    /** Within the time that an agent, and the lobby, give a connection. */
    private static final Duration LONGEST_HOLD = Duration.ofSeconds(7);

    private static final Duration HOLD_CHECK = Duration.ofMillis(50);

    /** Well above the heartbeat. */
    private static final int IDLE_SECONDS = 60;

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
                .setIdleTimeout(IDLE_SECONDS)
                // A compressed frame would be inflated before its size is checked.
                .setPerFrameWebSocketCompressionSupported(false)
                .setPerMessageWebSocketCompressionSupported(false)
                .setMaxWebSocketMessageSize(Wire.MAX_MESSAGE_BYTES);
        UnauthenticatedConnections lobby = new UnauthenticatedConnections(vertx, TOKEN_PATIENCE);
        HttpServer server = vertx.createHttpServer(options)
                .connectionHandler(lobby::enter)
                .requestHandler(request -> held(vertx, request, isReadingHub)
                        .onSuccess(over -> fleet.get()
                                .ifPresentOrElse(
                                        leading -> handle(request, leading, lobby),
                                        () -> refuse(request, 503, "This manager is not leading."))));
        return address.listen(server, "--agent-listen");
    }

    /** An agent that is refused dials again at once, and a fleet's handshakes would keep a new leader from reading the hub. */
    private static Future<Void> held(Vertx vertx, HttpServerRequest request, BooleanSupplier isReading) {
        if (!isReading.getAsBoolean()) {
            return Future.succeededFuture();
        }
        request.pause();
        Promise<Void> over = Promise.promise();
        long deadline = System.nanoTime() + LONGEST_HOLD.toNanos();
        vertx.setPeriodic(HOLD_CHECK.toMillis(), timer -> {
            if (!isReading.getAsBoolean() || System.nanoTime() - deadline > 0) {
                vertx.cancelTimer(timer);
                over.complete();
            }
        });
        return over.future();
    }

    private static void handle(HttpServerRequest request, Fleet fleet, UnauthenticatedConnections lobby) {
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
            lobby.leave(request.connection());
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
