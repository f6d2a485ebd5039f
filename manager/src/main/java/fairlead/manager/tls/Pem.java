package fairlead.manager.tls;

import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECPrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1String;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.util.IPAddress;
import org.bouncycastle.util.io.pem.PemObject;

/** Converts between PEM text and keys or certificates. Bad text reads as empty, and the caller reports the error. */
public final class Pem {
    private Pem() {}

    /** Every certificate in the text, or none if any of it is damaged. */
    public static List<X509Certificate> certificates(String pem) {
        try {
            List<X509Certificate> certificates = new ArrayList<>();
            for (Object block : blocks(pem)) {
                if (block instanceof X509CertificateHolder holder) {
                    certificates.add(new JcaX509CertificateConverter().getCertificate(holder));
                }
            }
            return List.copyOf(certificates);
        } catch (CertificateException e) {
            return List.of();
        }
    }

    /** The first unencrypted key, if it is RSA or EC, in PKCS #1, SEC 1 or PKCS #8 form. */
    public static Optional<PrivateKey> privateKey(String pem) {
        return blocks(pem).stream()
                .map(block -> block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block)
                .filter(PrivateKeyInfo.class::isInstance)
                .findFirst()
                .flatMap(info -> privateKey((PrivateKeyInfo) info));
    }

    private static Optional<PrivateKey> privateKey(PrivateKeyInfo info) {
        boolean ec = info.getPrivateKeyAlgorithm().getAlgorithm().equals(X9ObjectIdentifiers.id_ecPublicKey);
        try {
            return Optional.of(KeyFactory.getInstance(ec ? "EC" : "RSA")
                    .generatePrivate(new PKCS8EncodedKeySpec(info.getEncoded())));
        } catch (GeneralSecurityException | IOException e) {
            return Optional.empty();
        }
    }

    public static boolean matches(X509Certificate certificate, PrivateKey key) {
        try {
            Signature signature = Signature.getInstance(signatureAlgorithm(key));
            signature.initSign(key);
            byte[] signed = signature.sign();
            signature.initVerify(certificate.getPublicKey());
            return signature.verify(signed);
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    /** Whether the certificate is valid for a host, by subjectAltName only, as an API server checks it. */
    public static boolean names(X509Certificate leaf, String host) {
        try {
            boolean isAddress = IPAddress.isValid(host);
            String name = host.replaceFirst("\\.$", "");
            // A literal address is only respelled, not looked up.
            List<String> spellings = isAddress
                    ? List.of(InetAddress.getByName(host).getHostAddress())
                    : List.of(name, name.replaceFirst("^[^.]+\\.", "*."));
            Integer type = isAddress ? GeneralName.iPAddress : GeneralName.dNSName;
            return Stream.ofNullable(leaf.getSubjectAlternativeNames())
                    .flatMap(Collection::stream)
                    .filter(entry -> type.equals(entry.get(0)))
                    .anyMatch(entry -> spellings.stream().anyMatch(String.valueOf(entry.get(1))::equalsIgnoreCase));
        } catch (CertificateParsingException | UnknownHostException e) {
            return false;
        }
    }

    /** The last common name in the subject, as an API server reads it; empty if there is none. */
    public static String commonName(X509Certificate certificate) {
        RDN[] names = X500Name.getInstance(certificate.getSubjectX500Principal().getEncoded())
                .getRDNs(BCStyle.CN);
        return Stream.of(names)
                .flatMap(name -> Stream.of(name.getTypesAndValues()))
                .filter(part -> part.getType().equals(BCStyle.CN))
                .map(part -> part.getValue() instanceof ASN1String text ? text.getString() : "")
                .reduce("", (earlier, later) -> later);
    }

    static Instant end(X509Certificate certificate) {
        return certificate.getNotAfter().toInstant();
    }

    static String signatureAlgorithm(PrivateKey key) {
        return key instanceof ECPrivateKey ? "SHA256withECDSA" : "SHA256withRSA";
    }

    public static String of(List<X509Certificate> certificates) {
        return write(certificates);
    }

    /** PKCS #1 for RSA, and SEC 1 with the curve named for EC: the forms that fabric8 and Vert.x both read. */
    public static String of(PrivateKey key) {
        if (!(key instanceof ECPrivateKey ec)) {
            return write(List.of(key));
        }
        var curve = PrivateKeyInfo.getInstance(key.getEncoded())
                .getPrivateKeyAlgorithm()
                .getParameters();
        var sec1 = new org.bouncycastle.asn1.sec.ECPrivateKey(
                ec.getParams().getOrder().bitLength(), ec.getS(), curve);
        try {
            return write(List.of(new PemObject("EC PRIVATE KEY", sec1.getEncoded())));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String write(List<?> blocks) {
        var text = new StringWriter();
        try (var writer = new JcaPEMWriter(text)) {
            for (Object block : blocks) {
                writer.writeObject(block);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static List<Object> blocks(String pem) {
        try (var parser = new PEMParser(new StringReader(pem))) {
            List<Object> blocks = new ArrayList<>();
            for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
                blocks.add(block);
            }
            return blocks;
        } catch (IOException | RuntimeException e) {
            // BouncyCastle reports damaged base64 and ASN.1 with assorted unchecked exceptions.
            return List.of();
        }
    }
}
