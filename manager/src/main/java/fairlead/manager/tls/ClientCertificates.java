package fairlead.manager.tls;

import io.vertx.core.http.ClientAuth;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.ServerSSLOptions;
import io.vertx.core.net.TrustOptions;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.X509TrustManager;

/**
 * Requests client certificates in the handshake, but leaves verifying them to each request. A withdrawn CA then stops
 * counting on open connections too, and webhook callers may present any certificate.
 */
public final class ClientCertificates {
    private ClientCertificates() {}

    public static ServerSSLOptions requested() {
        return new ServerSSLOptions()
                .setClientAuth(ClientAuth.REQUEST)
                .setTrustOptions(TrustOptions.wrap(new VerifiedPerRequest()));
    }

    /** The chain that the client presented, if any. Nobody has verified it. */
    public static List<X509Certificate> presentedOn(HttpConnection connection) {
        try {
            return connection.peerCertificates().stream()
                    .map(X509Certificate.class::cast)
                    .toList();
        } catch (SSLPeerUnverifiedException none) {
            return List.of();
        }
    }

    private static final class VerifiedPerRequest implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String keyExchange) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String keyExchange) {
            throw new UnsupportedOperationException("this is for listeners only");
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
