package fairlead.manager.tls;

import io.vertx.core.Future;
import io.vertx.core.http.HttpServer;
import io.vertx.core.net.ServerSSLOptions;

/** A running server, and the TLS settings that it must keep when its certificate is replaced. */
public record TlsListener(HttpServer server, ServerSSLOptions settings) {
    public TlsListener(HttpServer server) {
        this(server, new ServerSSLOptions());
    }

    public Future<?> present(TlsIdentity identity) {
        return server.updateSSLOptions(settings.copy().setKeyCertOptions(identity.options()), true);
    }
}
