package fairlead.manager.tls;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * What both listeners present, and what their clients must trust.
 *
 * @param caPem certificates only, so it can be handed out
 * @param isSupplied whether it is the operator's, in which case all managers have the same and the CA may serve others too
 */
public record ServingCertificate(TlsIdentity identity, Instant end, String caPem, Instant caEnd, boolean isSupplied) {
    /** A certificate that renews itself never gets this close. */
    private static final Duration NOTICE = Duration.ofDays(7);

    /** A new CA must reach every worker first. */
    private static final Duration CA_NOTICE = Duration.ofDays(90);

    /** Where the certificate comes from. */
    public interface Source {
        /** What to serve now. It blocks, and throws {@link InvalidInputException} if there is nothing usable. */
        ServingCertificate at(Instant now);
    }

    public Optional<String> warning(Instant now) {
        if (now.plus(CA_NOTICE).isAfter(caEnd)) {
            return Optional.of(
                    "The CA expires at %s; no job can be queued and no agent connect after that. Replace it as docs/security.md says."
                            .formatted(caEnd));
        }
        return now.plus(NOTICE).isAfter(end)
                ? Optional.of("The serving certificate expires at %s. Renew --tls-cert-file.".formatted(end))
                : Optional.empty();
    }
}
