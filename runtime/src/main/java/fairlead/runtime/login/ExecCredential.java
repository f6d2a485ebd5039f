package fairlead.runtime.login;

import java.time.Instant;
import java.util.Optional;

/**
 * What a credential plugin printed: a token, a client certificate with its key, or both. A part that it left out is
 * empty.
 */
public record ExecCredential(String token, String certificatePem, String keyPem, Optional<Instant> expires) {
    /** Leaves out the credentials. */
    @Override
    public String toString() {
        return "credentials from a plugin";
    }
}
