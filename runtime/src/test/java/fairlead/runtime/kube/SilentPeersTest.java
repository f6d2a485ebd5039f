package fairlead.runtime.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.Message;
import fairlead.runtime.socket.SocketPeer;
import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Promise;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.ServerWebSocket;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Servers that keep a connection open and do nothing with it. */
class SilentPeersTest extends Loopback {
    @Test
    void aWatchThatHearsNothingIsOpenedAgain() {
        AtomicInteger watches = new AtomicInteger();
        HttpServer server = result(vertx.createHttpServer()
                .requestHandler(request -> {
                    if (request.params().contains("watch")) {
                        watches.incrementAndGet();
                        request.response().setChunked(true).write("\n");
                    } else {
                        request.response().end("{\"metadata\":{\"resourceVersion\":\"1\"},\"items\":[]}");
                    }
                })
                .listen(0, "127.0.0.1"));
        afterwards(server::close);
        Config config = Config.empty();
        config.setMasterUrl("http://127.0.0.1:" + server.actualPort());
        KubeClient kube = result(KubeClient.connect(
                vertx,
                config,
                new KubeClient.Options(
                        "test",
                        Duration.ofSeconds(20),
                        Duration.ofMinutes(10),
                        Duration.ofSeconds(1),
                        Optional.empty())));
        afterwards(kube::close);

        Watch watch = kube.watch(ApiPath.of(ResourceType.NODE), change -> {});

        await().atMost(Duration.ofSeconds(20)).until(() -> watches.get() >= 2);
        watch.stop();
    }

    @Test
    @Tag("slow")
    void aPeerThatReadsNothingIsDroppedInsteadOfFillingTheHeap() {
        int port = listen(ServerWebSocket::pause);
        var client = vertx.createWebSocketClient();

        Message large = new Message.Assign(
                new Attempt("uid", 1), Json.object().put("padding", "x".repeat(1 << 20)), Progress.NONE);
        Promise<String> why = Promise.promise();

        client.connect(port, "127.0.0.1", "/").onSuccess(socket -> {
            SocketPeer peer = new SocketPeer(vertx, socket);
            peer.listen(message -> {}, why::complete);
            for (int i = 0; i < 64; i++) {
                peer.send(large);
            }
        });

        assertThat(result(why.future())).isEqualTo("the peer does not keep up with what it is sent");
        // Completes only once the connection, and with it the backlog, is gone.
        result(client.close());
    }

    private int listen(Consumer<ServerWebSocket> onSocket) {
        HttpServer server = result(
                vertx.createHttpServer().webSocketHandler(onSocket::accept).listen(0, "127.0.0.1"));
        afterwards(server::close);
        return server.actualPort();
    }
}
