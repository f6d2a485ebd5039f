package fairlead.manager.tls;

import fairlead.manager.limits.Timeouts;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Optional;

/**
 * The certificate that both listeners present, and the CAs that their clients must trust.
 *
 * @param caPem certificates only, so it is safe to publish
 * @param isSupplied whether an operator supplied it; then all replicas share it, and its CA may also sign other
 *     certificates
 */
public record ServingCertificate(TlsIdentity identity, Instant end, String caPem, Instant caEnd, boolean isSupplied) {
    /** Where the certificate comes from. */
    public interface Source {
        /** What to serve now. It blocks, and throws {@link InvalidInputException} if there is nothing usable. */
        ServingCertificate at(Instant now);
    }

    public X509Certificate leaf() {
        return Pem.certificates(identity.certificatePem()).get(0);
    }

    public Optional<String> warning(Instant now) {
        if (now.plus(Timeouts.CA_EXPIRY_NOTICE).isAfter(caEnd)) {
            return Optional.of(
                    "The CA expires at %s; no job can be queued and no agent connect after that. Replace it as docs/security.md says."
                            .formatted(caEnd));
        }
        return now.plus(Timeouts.CERTIFICATE_EXPIRY_NOTICE).isAfter(end)
                ? Optional.of("The serving certificate expires at %s. Renew --tls-cert-file.".formatted(end))
                : Optional.empty();
    }
}
