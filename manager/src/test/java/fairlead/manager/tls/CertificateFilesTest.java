package fairlead.manager.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.InvalidInputException;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CertificateFilesTest {
    private static final Instant NOW = Instant.parse("2030-01-02T00:00:00Z");

    private final CertificateAuthority authority = CertificateAuthority.create(NOW);
    private final TlsIdentity identity = authority.issue(List.of("manager.localhost", "::1"), NOW);

    @TempDir
    private Path directory;

    @BeforeEach
    void writeFiles() throws IOException {
        write("tls.crt", identity.certificatePem());
        write("tls.key", identity.keyPem());
        write("ca.crt", authority.certificatePem());
    }

    @Test
    void goodFilesAreServedAndOnlyTheCertificatesOfTheCaFileAreHandedOut() throws IOException {
        String bundle =
                CertificateAuthority.create(NOW.plus(Duration.ofDays(1))).certificatePem() + authority.certificatePem();
        write("ca.crt", bundle + authority.keyPem());

        assertThat(files("Manager.localhost", "::1").at(NOW))
                .isEqualTo(new ServingCertificate(
                        identity,
                        Instant.parse("2030-02-01T00:00:00Z"),
                        bundle,
                        Instant.parse("2040-01-02T00:00:00Z"),
                        true));
    }

    @ParameterizedTest
    @ValueSource(strings = {"other.localhost", "a.manager.localhost", "127.0.0.1"})
    void aCertificateForAnotherHostIsRefused(String host) {
        assertThatThrownBy(() -> files("manager.localhost", host).at(NOW))
                .hasMessageContaining("tls.crt is not for " + host);
    }

    @Test
    void aWildcardStandsForOneLabel() throws Exception {
        KeyPair keys = KeyPairGenerator.getInstance("RSA").generateKeyPair();
        X500Name name = new X500Name("CN=self-signed");
        var holder = new JcaX509v3CertificateBuilder(
                        name,
                        BigInteger.ONE,
                        Date.from(NOW.minusSeconds(60)),
                        Date.from(NOW.plusSeconds(60)),
                        name,
                        keys.getPublic())
                .addExtension(
                        Extension.subjectAlternativeName,
                        false,
                        new GeneralNames(new GeneralName(GeneralName.dNSName, "*.hub.localhost")))
                .build(new JcaContentSignerBuilder("SHA256withRSA").build(keys.getPrivate()));
        String certificate = Pem.of(List.of(new JcaX509CertificateConverter().getCertificate(holder)));
        write("tls.crt", certificate);
        write("ca.crt", certificate);
        write("tls.key", Pem.of(keys.getPrivate()));

        assertThat(files("agents.hub.localhost").at(NOW).caPem()).isEqualTo(certificate);
        for (String host : List.of("hub.localhost", "a.agents.hub.localhost")) {
            assertThatThrownBy(() -> files(host).at(NOW)).hasMessageContaining("is not for " + host);
        }
    }

    @Test
    void aCertificateOutsideItsDatesIsRefused() {
        assertRefused(NOW.plus(Duration.ofDays(31)), "tls.crt expired at 2030-02-01T00:00:00Z");
        assertRefused(NOW.minus(Duration.ofDays(2)), "tls.crt is not valid until");
    }

    @Test
    void filesThatDoNotBelongTogetherAreRefused() throws IOException {
        write("ca.crt", CertificateAuthority.create(NOW).certificatePem());
        assertRefused(NOW, "is not a server certificate from an unexpired CA in --tls-ca-file");

        write("tls.key", authority.keyPem());
        assertRefused(NOW, "does not match --tls-key-file");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tls.crt", "tls.key", "ca.crt"})
    void aFileThatIsCutShortOrMissingIsNamed(String file) throws IOException {
        write(file, identity.keyPem().substring(0, 100));
        assertRefused(NOW, file + " holds no usable");

        Files.delete(directory.resolve(file));
        assertRefused(NOW, file + " is not a readable file");
    }

    @Test
    void anEndThatComesNearIsWarnedOf() {
        ServingCertificate serving = files("::1").at(NOW);

        assertThat(serving.warning(NOW.plus(Duration.ofDays(22)))).isEmpty();
        assertThat(serving.warning(NOW.plus(Duration.ofDays(24))).orElseThrow()).contains("Renew --tls-cert-file");
        assertThat(serving.warning(Instant.parse("2039-10-05T00:00:00Z")).orElseThrow())
                .contains("The CA expires at 2040-01-02T00:00:00Z");
    }

    private void assertRefused(Instant now, String cause) {
        assertThatThrownBy(() -> files("manager.localhost").at(now))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining(identity.keyPem().lines().toList().get(1));
    }

    private CertificateFiles files(String... hosts) {
        return new CertificateFiles(
                directory.resolve("tls.crt"),
                directory.resolve("tls.key"),
                directory.resolve("ca.crt"),
                List.of(hosts));
    }

    private void write(String file, String text) throws IOException {
        Files.writeString(directory.resolve(file), text);
    }
}
