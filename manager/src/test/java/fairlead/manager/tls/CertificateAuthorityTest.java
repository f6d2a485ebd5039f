package fairlead.manager.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.InvalidInputException;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.PemTrustOptions;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class CertificateAuthorityTest {
    private static final Instant NOW = Instant.parse("2030-01-02T00:00:00Z");

    private final CertificateAuthority authority = CertificateAuthority.create(NOW);

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1", "manager.localhost"})
    void aClientThatTrustsTheCaAcceptsItsServer(String host) {
        CertificateAuthority current = CertificateAuthority.create(Instant.now());

        assertThat(handshake(current.issue(List.of(host), Instant.now()), current, host))
                .isTrue();
    }

    @Test
    void aClientRejectsAnotherHostOrAnotherCa() {
        CertificateAuthority current = CertificateAuthority.create(Instant.now());
        TlsIdentity identity = current.issue(List.of("manager.localhost"), Instant.now());

        assertThatThrownBy(() -> handshake(identity, current, "127.0.0.1")).isInstanceOf(SSLHandshakeException.class);
        assertThatThrownBy(() -> handshake(identity, CertificateAuthority.create(Instant.now()), "manager.localhost"))
                .isInstanceOf(SSLHandshakeException.class);
    }

    @Test
    void namesEachHostOnceByItsType() throws Exception {
        TlsIdentity identity = authority.issue(List.of("Manager.localhost.", "127.0.0.1", "[::1]", "::1"), NOW);

        assertThat(certificate(identity).getSubjectAlternativeNames())
                .containsExactly(
                        List.of(2, "manager.localhost"), List.of(7, "127.0.0.1"), List.of(7, "0:0:0:0:0:0:0:1"));
    }

    @Test
    void aServingCertificateStartsADayEarlyAndLastsThirtyDaysIfTheCaDoes() {
        TlsIdentity identity = authority.issue(List.of("localhost"), Instant.parse("2035-06-02T00:00:00Z"));

        assertThat(certificate(identity).getNotBefore().toInstant()).isEqualTo("2035-06-01T00:00:00Z");
        assertThat(certificate(identity).getNotAfter().toInstant()).isEqualTo("2035-07-02T00:00:00Z");
        TlsIdentity last = authority.issue(List.of("localhost"), Instant.parse("2040-01-01T00:00:00Z"));
        assertThat(certificate(last).getNotAfter().toInstant()).isEqualTo("2040-01-02T00:00:00Z");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "localhost:9443", "https://localhost", "two words", "a..b"})
    void refusesWhatIsNotAHost(String host) {
        assertThatThrownBy(() -> authority.issue(List.of(host), NOW))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("cannot name \"" + host + "\"");
    }

    @Test
    void readsBackWhatItMade() {
        assertThat(CertificateAuthority.parse(authority.certificatePem(), authority.keyPem(), NOW))
                .isEqualTo(authority);
    }

    @Test
    void refusesAStoredCaThatCannotWork() {
        String certificate = authority.certificatePem();
        String key = authority.keyPem();
        TlsIdentity server = authority.issue(List.of("localhost"), NOW);

        assertRefused("garbage", key, NOW, "is not a PEM certificate");
        assertRefused(certificate.replaceFirst("MII", "!"), key, NOW, "is not a PEM certificate");
        assertRefused(certificate, key.substring(0, 60), NOW, "is not an unencrypted RSA or EC key");
        assertRefused(certificate, server.keyPem(), NOW, "does not match");
        assertRefused(server.certificatePem(), server.keyPem(), NOW, "may not sign others");
        assertRefused(certificate, key, Instant.parse("2040-01-02T00:00:01Z"), "expired at 2040-01-02T00:00:00Z");
        assertRefused(certificate, key, Instant.EPOCH, "Check this machine's clock");
    }

    @Test
    void keepsKeysOutOfLogs() {
        assertThat(authority).hasToString("CertificateAuthority[key hidden]");
        assertThat(authority.issue(List.of("localhost"), NOW)).hasToString("TlsIdentity[key hidden]");
    }

    private static void assertRefused(String certificate, String key, Instant now, String cause) {
        assertThatThrownBy(() -> CertificateAuthority.parse(certificate, key, now))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(cause);
    }

    private static X509Certificate certificate(TlsIdentity identity) {
        return Pem.certificates(identity.certificatePem()).get(0);
    }

    /** Always dials loopback; {@code host} is only what the certificate is checked against. */
    private static boolean handshake(TlsIdentity server, CertificateAuthority trusted, String host) {
        Vertx vertx = Vertx.vertx();
        try {
            int port = vertx.createNetServer(new NetServerOptions().setSsl(true).setKeyCertOptions(server.options()))
                    .connectHandler(socket -> {})
                    .listen(0, "127.0.0.1")
                    .await()
                    .actualPort();
            NetClient client = vertx.createNetClient(new NetClientOptions()
                    .setSsl(true)
                    .setHostnameVerificationAlgorithm("HTTPS")
                    .setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(trusted.certificatePem()))));
            return client.connect(port, "127.0.0.1", host).await().isSsl();
        } finally {
            vertx.close().await();
        }
    }
}
