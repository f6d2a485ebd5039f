package fairlead.sandbox.cluster;

import fairlead.manager.tls.CertificateAuthority;
import fairlead.manager.tls.Pem;
import fairlead.manager.tls.TlsIdentity;
import fairlead.sandbox.host.Disk;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** An API server's aggregation layer: the certificate with which it calls other API servers, as kubeadm sets it up. */
record FrontProxy(String caPem, TlsIdentity client) {
    private static final String NAME = "front-proxy-client";

    static FrontProxy create() {
        CertificateAuthority authority = CertificateAuthority.create(Instant.now());
        X509Certificate issuer = Pem.certificates(authority.certificatePem()).get(0);
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(256);
            KeyPair keys = generator.generateKeyPair();
            var certificate = new JcaX509v3CertificateBuilder(
                            issuer,
                            BigInteger.ONE,
                            issuer.getNotBefore(),
                            issuer.getNotAfter(),
                            new X500Name("CN=" + NAME),
                            keys.getPublic())
                    .addExtension(
                            Extension.extendedKeyUsage, false, new ExtendedKeyUsage(KeyPurposeId.id_kp_clientAuth))
                    .build(new JcaContentSignerBuilder("SHA256withECDSA")
                            .build(Pem.privateKey(authority.keyPem()).orElseThrow()));
            String pem = Pem.of(List.of(new JcaX509CertificateConverter().getCertificate(certificate)));
            return new FrontProxy(authority.certificatePem(), new TlsIdentity(pem, Pem.of(keys.getPrivate())));
        } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
            throw new IllegalStateException("this JVM cannot make an EC certificate", e);
        }
    }

    /** The API server's flags for the aggregation layer. Also writes the files that the flags name. */
    List<String> flags(Path directory) {
        return List.of(
                "--requestheader-client-ca-file=" + Disk.write(directory.resolve("front-proxy-ca.crt"), caPem),
                "--requestheader-allowed-names=" + NAME,
                "--requestheader-username-headers=X-Remote-User",
                "--requestheader-group-headers=X-Remote-Group",
                "--requestheader-extra-headers-prefix=X-Remote-Extra-",
                "--proxy-client-cert-file=" + Disk.write(directory.resolve("front-proxy.crt"), client.certificatePem()),
                "--proxy-client-key-file=" + Disk.write(directory.resolve("front-proxy.key"), client.keyPem()));
    }
}
