package fairlead.manager.login;

import static fairlead.manager.login.Credential.base64;
import static fairlead.manager.login.SafeKubeconfigTest.kubeconfig;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.kube.Reply;
import fairlead.manager.tls.Pem;
import fairlead.runtime.kube.KubeClient;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import org.bouncycastle.asn1.x509.GeneralName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@link SafeKubeconfig} returns must work in a real client, against a server that checks it. */
@Timeout(60)
class SafeKubeconfigHandshakeTest {
    private static final List<String> TOKEN = List.of("token: hunter2");

    private final Vertx vertx = Vertx.vertx();
    private final Credential worker = Credential.generate("EC", 256);

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    /** kubeadm and kind write RSA keys in the traditional form, k3s P-256 ones; OpenSSL 3 writes PKCS #8. */
    @ParameterizedTest
    @CsvSource({"RSA,2048,false", "RSA,2048,true", "EC,256,false", "EC,256,true", "EC,384,false"})
    void presentsTheClientCertificate(String algorithm, int bits, boolean pkcs8) {
        Credential client = Credential.generate(algorithm, bits);
        var demanding = serving(worker)
                .setClientAuth(ClientAuth.REQUIRED)
                .setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(client.certificate())));
        var user = List.of(
                "client-certificate-data: " + base64(client.certificate()),
                "client-key-data: " + base64(pkcs8 ? client.pkcs8Key() : client.traditionalKey()));

        assertThat(call(List.of(start(demanding), trusting(worker)), user)).isEqualTo("welcome, null");
    }

    @Test
    void presentsTheToken() {
        assertThat(call(List.of(start(serving(worker)), trusting(worker)), TOKEN))
                .isEqualTo("welcome, Bearer hunter2");
    }

    @Test
    void distrustsAServerOfAnotherAuthority() {
        var cluster = List.of(start(serving(worker)), trusting(Credential.generate("EC", 384)));

        assertThatThrownBy(() -> call(cluster, TOKEN)).hasStackTraceContaining("SSLHandshakeException");
    }

    @Test
    void distrustsAServerOfAnotherName() {
        Credential named = Credential.generate("EC", 256, new GeneralName(GeneralName.dNSName, "api.localhost"));
        var cluster = List.of(start(serving(named)), trusting(named));

        assertThatThrownBy(() -> call(cluster, TOKEN)).hasStackTraceContaining("No subject alternative names matching");
    }

    @Test
    void checksTheCertificateAgainstTheTlsServerName() {
        Credential named = Credential.generate("EC", 256, new GeneralName(GeneralName.dNSName, "api.localhost"));
        String server = start(serving(named));

        assertThat(ask(List.of(server, trusting(named), "tls-server-name: api.localhost"))
                        .error())
                .contains("HTTP 200");
        assertThat(ask(List.of(server, trusting(named), "tls-server-name: other.localhost"))
                        .error())
                .contains("other.localhost")
                .doesNotContain("HTTP 200");
        assertThatThrownBy(() -> ask(List.of(server, "tls-server-name: hunter2 x")))
                .hasMessageContaining("tls-server-name that is no host name")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aKubeconfigsAuthorityTakesThePlaceOfTheJvmsRoots(@TempDir Path directory) throws Exception {
        KeyStore roots = KeyStore.getInstance("JKS");
        roots.load(null, null);
        roots.setCertificateEntry(
                "public-ca", Pem.certificates(worker.certificate()).get(0));
        try (var out = Files.newOutputStream(directory.resolve("roots"))) {
            roots.store(out, "changeit".toCharArray());
        }
        String server = start(serving(worker));
        System.setProperty(
                "javax.net.ssl.trustStore", directory.resolve("roots").toString());
        try {
            var stranger = List.of(server, trusting(Credential.generate("EC", 384)));

            assertThat(call(stranger, TOKEN))
                    .as("what the client library does by itself")
                    .startsWith("welcome");
            assertThat(ask(stranger).error()).contains("certification path");
            assertThat(ask(List.of(server, trusting(worker))).error()).contains("HTTP 200");
        } finally {
            System.clearProperty("javax.net.ssl.trustStore");
        }
    }

    private Reply ask(List<String> cluster) {
        return KubeClient.connect(
                        vertx, SafeKubeconfig.read(kubeconfig(cluster, TOKEN).getBytes(UTF_8)))
                .compose(kube -> kube.discover("/").eventually(kube::close))
                .await();
    }

    private static HttpServerOptions serving(Credential server) {
        return new HttpServerOptions()
                .setSsl(true)
                .setKeyCertOptions(new PemKeyCertOptions()
                        .setCertValue(Buffer.buffer(server.certificate()))
                        .setKeyValue(Buffer.buffer(server.pkcs8Key())));
    }

    private static String trusting(Credential server) {
        return "certificate-authority-data: " + base64(server.certificate());
    }

    private String start(HttpServerOptions options) {
        return "server: https://127.0.0.1:"
                + vertx.createHttpServer(options)
                        .requestHandler(
                                request -> request.response().end("welcome, " + request.getHeader("Authorization")))
                        .listen(0, "127.0.0.1")
                        .await()
                        .actualPort();
    }

    private static String call(List<String> cluster, List<String> user) {
        Config config = SafeKubeconfig.read(kubeconfig(cluster, user).getBytes(UTF_8));
        config.setRequestRetryBackoffLimit(0);
        try (KubernetesClient client =
                new KubernetesClientBuilder().withConfig(config).build()) {
            return client.raw("/");
        }
    }
}
