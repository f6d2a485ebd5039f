package fairlead.manager.tls;

import fairlead.api.InvalidInputException;
import fairlead.manager.limits.Thresholds;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/** An operator's certificate, key and CA files, verified as a client would. No error quotes their content. */
public record CertificateFiles(Path certificate, Path key, Path ca, List<String> hosts)
        implements ServingCertificate.Source {
    @Override
    public ServingCertificate at(Instant now) {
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
            if (!Pem.names(leaf, host)) {
                throw new InvalidInputException(
                        "%s is not for %s. Its subjectAltName must have the hosts of --webhook-url and --agent-url."
                                .formatted(subject, host));
            }
        }
        Instant caEnd = authorities.stream()
                .filter(authority -> new TrustedCas(List.of(authority)).acceptsServer(chain, now))
                .map(Pem::end)
                .max(Comparator.naturalOrder())
                .orElseThrow(() -> new InvalidInputException(
                        ("%s is not a server certificate from an unexpired CA in --tls-ca-file %s. Check its key"
                                        + " usage, and that any intermediates follow it in the file.")
                                .formatted(subject, ca)));
        // Re-encoded, so that a private key in the CA file is never published with the certificates.
        return new ServingCertificate(
                new TlsIdentity(Pem.of(chain), Pem.of(privateKey)), Pem.end(leaf), Pem.of(authorities), caEnd, true);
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
            return new String(in.readNBytes(Thresholds.MAX_PEM_BYTES), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new InvalidInputException(subject + " is not a readable file. Check the path and its permissions.");
        }
    }
}
