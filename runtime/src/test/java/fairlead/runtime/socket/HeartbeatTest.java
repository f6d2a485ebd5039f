package fairlead.runtime.socket;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.runtime.kube.Loopback;
import io.vertx.core.Promise;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.http.WebSocketClient;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class HeartbeatTest extends Loopback {
    private static final Duration BEAT = Duration.ofMillis(350);

    private final Promise<String> end = Promise.promise();

    @Test
    void heartbeatsHoldALinkOpenWhereIdleConnectionsAreClosed() {
        int port = listen(
                new HttpServerOptions().setIdleTimeout(2),
                socket -> socket.textMessageHandler(socket::writeTextMessage));
        WebSocketClient client = connectPeer(port);

        Promise<Void> idleOneClosed = Promise.promise();
        client.connect(port, "127.0.0.1", "/").onSuccess(later -> later.closeHandler(idleOneClosed::complete));
        result(idleOneClosed.future());

        assertThat(end.future().result()).as("why the older link ended").isNull();
    }

    @Test
    void aLinkThatDiesSilentlyEndsTheSession() {
        connectPeer(listen(new HttpServerOptions(), socket -> {}));

        assertThat(result(end.future())).startsWith("nothing was heard");
    }

    private WebSocketClient connectPeer(int port) {
        WebSocketClient client = vertx.createWebSocketClient();
        afterwards(client::close);
        result(client.connect(port, "127.0.0.1", "/")
                .andThen(socket -> new SocketPeer(vertx, socket.result(), BEAT).listen(message -> {}, end::complete)));
        return client;
    }

    private int listen(HttpServerOptions options, Consumer<ServerWebSocket> onSocket) {
        HttpServer server = result(vertx.createHttpServer(options)
                .webSocketHandler(onSocket::accept)
                .listen(0, "127.0.0.1"));
        afterwards(server::close);
        return server.actualPort();
    }
}
