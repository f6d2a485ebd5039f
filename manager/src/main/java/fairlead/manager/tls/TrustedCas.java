package fairlead.manager.tls;

import java.security.GeneralSecurityException;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509CertSelector;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import javax.net.ssl.CertPathTrustManagerParameters;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Verifies certificate chains, leaf first, as a TLS handshake would. An expired CA is not trusted. */
public record TrustedCas(List<X509Certificate> authorities) {
    /** The key exchange that TLS 1.3 reports. */
    private static final String KEY_EXCHANGE = "UNKNOWN";

    public boolean acceptsServer(List<X509Certificate> chain, Instant now) {
        try {
            at(now).checkServerTrusted(chain.toArray(X509Certificate[]::new), KEY_EXCHANGE);
            return true;
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    public boolean acceptsClient(List<X509Certificate> chain, Instant now) {
        try {
            at(now).checkClientTrusted(chain.toArray(X509Certificate[]::new), KEY_EXCHANGE);
            return true;
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    private X509TrustManager at(Instant now) throws GeneralSecurityException {
        Set<TrustAnchor> anchors = authorities.stream()
                .filter(authority -> now.isBefore(Pem.end(authority)))
                .map(authority -> new TrustAnchor(authority, null))
                .collect(Collectors.toSet());
        var rules = new PKIXBuilderParameters(anchors, new X509CertSelector());
        rules.setRevocationEnabled(false);
        rules.setDate(Date.from(now));
        TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
        factory.init(new CertPathTrustManagerParameters(rules));
        return (X509TrustManager) factory.getTrustManagers()[0];
    }
}
