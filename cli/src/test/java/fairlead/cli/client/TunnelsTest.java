package fairlead.cli.client;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.cli.MockHub;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.SelfSignedCertificate;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A hub on loopback whose certificate bears only the name hub.invalid. */
@Tag("medium")
@SuppressWarnings("removal") // Vert.x has no other way to make a certificate for a test.
class TunnelsTest extends MockHub {

    private static final SelfSignedCertificate CERTIFICATE = SelfSignedCertificate.create("hub.invalid");
    private static final String TRUSTING = "certificate-authority: " + CERTIFICATE.certificatePath();

    private final Vertx vertx = Vertx.vertx();
    private final List<String> tunnels = new CopyOnWriteArrayList<>();
    private final List<String> namesAskedFor = new CopyOnWriteArrayList<>();
    private int port;

    @BeforeEach
    void startTheHub() {
        port = vertx.createHttpServer(new HttpServerOptions()
                        .setSsl(true)
                        .setSni(true)
                        .setKeyCertOptions(CERTIFICATE.keyCertOptions()))
                .requestHandler(request -> {
                    namesAskedFor.add(String.valueOf(request.connection().indicatedServerName()));
                    request.response().end("{\"items\": []}");
                })
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
    }

    @AfterEach
    void stopTheHub() {
        vertx.close().await();
    }

    @AfterAll
    static void deleteTheCertificate() {
        CERTIFICATE.delete();
    }

    @Test
    void asksForTheTlsServerNameAndChecksTheCertificateAgainstIt() throws IOException {
        assertFails(clustersOn("127.0.0.1", TRUSTING), 1, "failed the TLS handshake");
        assertFails(
                clustersOn("127.0.0.1", TRUSTING + ", tls-server-name: other.invalid"), 1, "failed the TLS handshake");
        assertThat(namesAskedFor).isEmpty();

        assertAnswers(clustersOn("127.0.0.1", TRUSTING + ", tls-server-name: hub.invalid"));
        assertThat(namesAskedFor).containsExactly("hub.invalid");
    }

    @Test
    void skipsTheNameTooIfTheKubeconfigSkipsVerification() throws IOException {
        assertAnswers(clustersOn("127.0.0.1", "insecure-skip-tls-verify: true"));
    }

    @Test
    void logsInToTheProxyOfTheEnvironment() throws IOException {
        environment.put("HTTPS_PROXY", "http://ada:p%40ss@127.0.0.1:" + startProxy());

        assertAnswers(clustersOn("hub.invalid", TRUSTING));

        assertThat(tunnels).containsExactly("hub.invalid:%d Basic YWRhOnBAc3M=".formatted(port));
    }

    @Test
    void theKubeconfigsProxyGoesBeforeTheEnvironmentAndKeepsTheTlsServerName() throws IOException {
        environment.put("HTTPS_PROXY", "ftp://127.0.0.1");
        environment.put("NO_PROXY", "*");

        assertAnswers(clustersOn(
                "gate.invalid",
                TRUSTING + ", tls-server-name: hub.invalid, proxy-url: 'http://127.0.0.1:%d'".formatted(startProxy())));

        assertThat(tunnels).containsExactly("gate.invalid:%d null".formatted(port));
        assertThat(namesAskedFor).containsExactly("hub.invalid");
    }

    @Test
    void namesAProxyThatIsNoUrlWithoutItsPassword() throws IOException {
        environment.put("HTTPS_PROXY", "ftp://ada:hunter2@127.0.0.1");

        assertFails(clustersOn("hub.invalid", TRUSTING), 1, "The proxy is not usable");
    }

    private Result clustersOn(String host, String settings) throws IOException {
        Files.writeString(
                kubeconfig,
                kubeconfigFor(port).replace("server: \"http://127.0.0.1", settings + ", server: \"https://" + host));
        return fairlead("clusters");
    }

    private static void assertAnswers(Result result) {
        assertThat(result.err()).startsWith("No worker clusters found.");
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
