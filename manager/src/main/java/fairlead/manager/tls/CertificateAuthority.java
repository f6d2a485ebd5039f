package fairlead.manager.tls;

import fairlead.api.InvalidInputException;
import fairlead.manager.limits.Timeouts;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;

/** The manager's own certificate authority, which the hub's API server and the agents trust. */
public record CertificateAuthority(String certificatePem, String keyPem) {
    private static final X500Name CA_NAME = new X500Name("CN=fairlead-ca");
    private static final X500Name SERVER_NAME = new X500Name("CN=fairlead-manager");
    private static final Pattern DNS_NAME =
            Pattern.compile("(?=.{1,253}$)([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?(\\.|$))+");
    private static final SecureRandom RANDOM = new SecureRandom();

    public static CertificateAuthority create(Instant now) {
        Instant end = now.atOffset(ZoneOffset.UTC)
                .plusYears(Timeouts.CA_LIFETIME_YEARS)
                .toInstant();
        try {
            KeyPair keys = newKeys();
            var certificate = new JcaX509v3CertificateBuilder(
                            CA_NAME, serial(), backdated(now), Date.from(end), CA_NAME, keys.getPublic())
                    .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
                    .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign))
                    .addExtension(
                            Extension.subjectKeyIdentifier,
                            false,
                            new JcaX509ExtensionUtils().createSubjectKeyIdentifier(keys.getPublic()));
            return new CertificateAuthority(sign(certificate, keys.getPrivate()), Pem.of(keys.getPrivate()));
        } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
            throw new IllegalStateException("this JVM cannot make an EC certificate", e);
        }
    }

    /** Validates a stored CA. An error speaks of "the CA"; the caller adds where it is stored. */
    public static CertificateAuthority parse(String certificatePem, String keyPem, Instant now) {
        var authority = new CertificateAuthority(certificatePem, keyPem);
        X509Certificate certificate = authority.certificateAt(now);
        if (!Pem.matches(certificate, authority.key())) {
            throw refusal("key does not match its certificate");
        }
        return authority;
    }

    /** A new key and a certificate for these DNS names and IP addresses, valid for 30 days or until the CA expires. */
    public TlsIdentity issue(Collection<String> hosts, Instant now) {
        if (hosts.isEmpty()) {
            throw new InvalidInputException("the serving certificate has no host. Give a DNS name or an IP address.");
        }
        var names = new GeneralNames(hosts.stream()
                .map(CertificateAuthority::alternativeName)
                .distinct()
                .toArray(GeneralName[]::new));
        X509Certificate issuer = certificateAt(now);
        Instant end = Collections.min(List.of(now.plus(Timeouts.CERTIFICATE_LIFETIME), Pem.end(issuer)));
        try {
            KeyPair keys = newKeys();
            var certificate = new JcaX509v3CertificateBuilder(
                            issuer, serial(), backdated(now), Date.from(end), SERVER_NAME, keys.getPublic())
                    .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
                    .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
                    .addExtension(
                            Extension.extendedKeyUsage, false, new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth))
                    .addExtension(Extension.subjectAlternativeName, false, names)
                    .addExtension(
                            Extension.authorityKeyIdentifier,
                            false,
                            new JcaX509ExtensionUtils().createAuthorityKeyIdentifier(issuer));
            return new TlsIdentity(sign(certificate, key()), Pem.of(keys.getPrivate()));
        } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
            throw new IllegalStateException("this JVM cannot make an EC certificate", e);
        }
    }

    @Override
    public String toString() {
        return "CertificateAuthority[key hidden]";
    }

    private X509Certificate certificateAt(Instant now) {
        X509Certificate certificate = Pem.certificates(certificatePem).stream()
                .findFirst()
                .orElseThrow(() -> refusal("certificate is not a PEM certificate"));
        if (certificate.getBasicConstraints() < 0) {
            throw refusal("certificate may not sign others");
        }
        Instant start = certificate.getNotBefore().toInstant();
        Instant end = certificate.getNotAfter().toInstant();
        if (now.isBefore(start)) {
            throw new InvalidInputException(
                    "the CA certificate is not valid until %s. Check this machine's clock.".formatted(start));
        }
        if (now.isAfter(end)) {
            throw refusal("certificate expired at " + end);
        }
        return certificate;
    }

    private PrivateKey key() {
        return Pem.privateKey(keyPem).orElseThrow(() -> refusal("key is not an unencrypted RSA or EC key in PEM form"));
    }

    private static GeneralName alternativeName(String host) {
        // URI.getHost leaves the brackets around an IPv6 address.
        String name = host.replaceFirst("^\\[(.*)]$", "$1").toLowerCase(Locale.ROOT);
        if (IPAddress.isValid(name)) {
            return new GeneralName(GeneralName.iPAddress, name);
        }
        if (!DNS_NAME.matcher(name).matches()) {
            throw new InvalidInputException("the serving certificate cannot name \"" + host
                    + "\". Give a DNS name or an IP address, without scheme or port.");
        }
        return new GeneralName(GeneralName.dNSName, name.replaceFirst("\\.$", ""));
    }

    private static KeyPair newKeys() throws GeneralSecurityException {
        var generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(new ECGenParameterSpec("secp256r1"));
        return generator.generateKeyPair();
    }

    private static BigInteger serial() {
        return new BigInteger(128, RANDOM).add(BigInteger.ONE);
    }

    private static Date backdated(Instant now) {
        return Date.from(now.minus(Timeouts.CLOCK_SKEW));
    }

    private static String sign(X509v3CertificateBuilder certificate, PrivateKey key)
            throws GeneralSecurityException, OperatorCreationException {
        var signer = new JcaContentSignerBuilder(Pem.signatureAlgorithm(key)).build(key);
        return Pem.of(List.of(new JcaX509CertificateConverter().getCertificate(certificate.build(signer))));
    }

    private static InvalidInputException refusal(String cause) {
        return new InvalidInputException(
                "the CA %s. Restore the CA from a backup, or delete it to have a new one made.".formatted(cause));
    }
}
