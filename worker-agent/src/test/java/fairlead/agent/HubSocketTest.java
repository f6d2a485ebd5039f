package fairlead.agent;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.protocol.AgentSecret;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.SelfSignedCertificate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
@Tag("medium")
@SuppressWarnings("removal") // Vert.x has no other way to make a certificate for a test.
class HubSocketTest {

    private final Vertx vertx = Vertx.vertx();
    private final SelfSignedCertificate certificate = SelfSignedCertificate.create("hub.invalid");
    private final List<String> tunnels = new CopyOnWriteArrayList<>();
    private final List<String> tokens = new CopyOnWriteArrayList<>();

    @AfterEach
    void stop() {
        vertx.close().await();
        certificate.delete();
    }

    @Test
    void reachesAHubThatOnlyTheProxyCanResolve() throws IOException {
        int port = vertx.createHttpServer(
                        new HttpServerOptions().setSsl(true).setKeyCertOptions(certificate.keyCertOptions()))
                .requestHandler(request -> {
                    tokens.add(request.getHeader("Authorization"));
                    request.toWebSocket();
                })
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
        var secret = new AgentSecret(
                "wss://hub.invalid:" + port, "west", Files.readString(Path.of(certificate.certificatePath())), "token");

        HubSocket hub = HubSocket.of(secret, Map.of("HTTPS_PROXY", "127.0.0.1:" + startProxy()));
        // Vert.x closes a client that nothing refers to.
        WebSocketClient client = vertx.createWebSocketClient(hub.client());
        client.connect(hub.request()).await();
        client.close().await();

        assertThat(tunnels).containsExactly("hub.invalid:%d null".formatted(port));
        assertThat(tokens).containsExactly("Bearer token");
    }

    /** Tunnels to the asked port of this machine, whatever the host, and notes the request. */
    private int startProxy() {
        NetClient onward = vertx.createNetClient();
        return vertx.createHttpServer()
                .requestHandler(request -> {
                    tunnels.add(request.uri() + " " + request.getHeader("Proxy-Authorization"));
                    onward.connect(Integer.parseInt(request.uri().replaceFirst(".*:", "")), "127.0.0.1")
                            .onSuccess(server -> request.toNetSocket().onSuccess(caller -> {
                                caller.pipeTo(server);
                                server.pipeTo(caller);
                            }));
                })
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
    }
}
