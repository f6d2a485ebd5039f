package fairlead.manager.tls;

import fairlead.api.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.CertificateParsingException;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509CertSelector;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.CertPathTrustManagerParameters;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.util.IPAddress;

/** An operator's certificate, key and CA. They are judged as clients will judge them, and no refusal quotes them. */
public record CertificateFiles(Path certificate, Path key, Path ca, List<String> hosts) implements Serving.Source {
    private static final int MAX_BYTES = 1 << 20;

    @Override
    public Serving at(Instant now) {
        String subject = "--tls-cert-file " + certificate;
        List<X509Certificate> chain = certificates(subject, certificate);
        List<X509Certificate> authorities = certificates("--tls-ca-file " + ca, ca);
        PrivateKey privateKey = Pem.privateKey(read("--tls-key-file " + key, key))
                .orElseThrow(() -> new InvalidInputException(
                        "--tls-key-file %s holds no usable key. Give an unencrypted RSA or EC key in PEM form."
                                .formatted(key)));
        X509Certificate leaf = chain.get(0);
        if (!Pem.matches(leaf, privateKey)) {
            throw new InvalidInputException(
                    "%s does not match --tls-key-file %s. Put the key's own certificate first in the file."
                            .formatted(subject, key));
        }
        if (now.isAfter(Pem.end(leaf))) {
            throw new InvalidInputException("%s expired at %s. Renew it.".formatted(subject, Pem.end(leaf)));
        }
        Instant start = leaf.getNotBefore().toInstant();
        if (now.isBefore(start)) {
            throw new InvalidInputException(
                    "%s is not valid until %s. Check this machine's clock.".formatted(subject, start));
        }
        for (String host : hosts) {
            if (!names(leaf, host)) {
                throw new InvalidInputException(
                        "%s is not for %s. Its subjectAltName must have the hosts of --webhook-url and --agent-url."
                                .formatted(subject, host));
            }
        }
        Instant caEnd = authorities.stream()
                .filter(authority -> now.isBefore(Pem.end(authority)) && vouches(authority, chain, now))
                .map(Pem::end)
                .max(Comparator.naturalOrder())
                .orElseThrow(() -> new InvalidInputException(
                        ("%s is not a server certificate from an unexpired CA in --tls-ca-file %s. Check its key"
                                        + " usage, and that any intermediates follow it in the file.")
                                .formatted(subject, ca)));
        // Written anew, so that a key in the CA's file is never handed out with it.
        return new Serving(new Identity(Pem.of(chain), Pem.of(privateKey)), Pem.end(leaf), Pem.of(authorities), caEnd);
    }

    private static boolean vouches(X509Certificate authority, List<X509Certificate> chain, Instant now) {
        try {
            var rules = new PKIXBuilderParameters(Set.of(new TrustAnchor(authority, null)), new X509CertSelector());
            rules.setRevocationEnabled(false);
            rules.setDate(Date.from(now));
            TrustManagerFactory client = TrustManagerFactory.getInstance("PKIX");
            client.init(new CertPathTrustManagerParameters(rules));
            // The key exchange that TLS 1.3 reports.
            ((X509TrustManager) client.getTrustManagers()[0])
                    .checkServerTrusted(chain.toArray(X509Certificate[]::new), "UNKNOWN");
            return true;
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    /** By subjectAltName only, as an API server does. */
    private static boolean names(X509Certificate leaf, String host) {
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

    private static List<X509Certificate> certificates(String subject, Path file) {
        List<X509Certificate> found = Pem.certificates(read(subject, file));
        if (found.isEmpty()) {
            throw new InvalidInputException(subject + " holds no usable certificate. Give a whole PEM file.");
        }
        return found;
    }

    private static String read(String subject, Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(MAX_BYTES), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new InvalidInputException(subject + " is not a readable file. Check the path and its permissions.");
        }
    }
}
