package fairlead.manager.tls;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;

/** A serving certificate and its key. */
public record TlsIdentity(String certificatePem, String keyPem) {
    public PemKeyCertOptions options() {
        return new PemKeyCertOptions()
                .setCertValue(Buffer.buffer(certificatePem))
                .setKeyValue(Buffer.buffer(keyPem));
    }

    @Override
    public String toString() {
        return "TlsIdentity[key hidden]";
    }
}
