package fairlead.manager.webhook.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import fairlead.manager.tls.CertificateAuthority;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.PemTrustOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class IdleConnectionsTest {
    private final Vertx vertx = Vertx.vertx();
    private final CertificateAuthority authority = CertificateAuthority.create(Instant.now());
    private final Set<String> closed = ConcurrentHashMap.newKeySet();
    private final NetClient client = vertx.createNetClient(new NetClientOptions()
            .setSsl(true)
            .setHostnameVerificationAlgorithm("HTTPS")
            .setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(authority.certificatePem()))));

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    @Test
    @Tag("medium")
    void aQuietStreamOutlastsConnectionsThatSayNothingOrStallUntilItEnds() {
        IdleConnections connections = new IdleConnections(vertx, Duration.ofSeconds(1));
        Promise<HttpServerResponse> stream = Promise.promise();
        int port = vertx.createHttpServer(new HttpServerOptions()
                        .setSsl(true)
                        .setKeyCertOptions(authority
                                .issue(List.of("127.0.0.1"), Instant.now())
                                .options()))
                .connectionHandler(connections::opened)
                .requestHandler(request -> {
                    boolean isLog = request.path().equals("/log");
                    connections.used(request, isLog);
                    if (isLog) {
                        stream.complete(request.response());
                    }
                })
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
        connect("log", port).write("GET /log HTTP/1.1\r\nHost: a\r\n\r\n");
        HttpServerResponse log = stream.future().await();

        connect("silent", port);
        await().until(() -> closed.contains("silent"));
        connect("stalled", port).write("POST /admit HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n");
        await().until(() -> closed.contains("stalled"));
        assertThat(closed).doesNotContain("log");

        log.end();
        await().until(() -> closed.contains("log"));
    }

    private NetSocket connect(String name, int port) {
        return client.connect(port, "127.0.0.1")
                .map(socket -> socket.handler(ignored -> {}).closeHandler(over -> closed.add(name)))
                .await();
    }
}
