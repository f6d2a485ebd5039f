package fairlead.manager.tls;

import fairlead.manager.limits.Timeouts;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Issues and renews serving certificates from the manager's own CA. Not thread-safe. */
public final class SelfIssuedCertificates implements ServingCertificate.Source {
    private final CertificateAuthority authority;
    private final List<String> hosts;
    private @Nullable ServingCertificate issued;
    private Instant issuedAt = Instant.EPOCH;

    public SelfIssuedCertificates(CertificateAuthority authority, List<String> hosts) {
        this.authority = authority;
        this.hosts = hosts;
    }

    @Override
    public ServingCertificate at(Instant now) {
        // A clock that was set back also forces a renewal, since the certificate may not be valid yet.
        if (issued == null || now.isBefore(issuedAt) || !now.isBefore(issuedAt.plus(Timeouts.RENEW_CERTIFICATE))) {
            TlsIdentity identity = authority.issue(hosts, now);
            List<X509Certificate> trusted = Pem.certificates(authority.certificatePem());
            Instant end = Pem.end(Pem.certificates(identity.certificatePem()).get(0));
            issued = new ServingCertificate(identity, end, Pem.of(trusted), Pem.end(trusted.get(0)), false);
            issuedAt = now;
        }
        return issued;
    }
}
