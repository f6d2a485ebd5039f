package fairlead.sandbox.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/** The users that one control plane knows from the start. Each has its own name, for the audit log to tell apart. */
final class Identities {
    static final String ADMIN = "sandbox-admin";
    static final String KUBELET = "sandbox-kubelet";
    static final String OPERATORS = "sandbox-operators";
    static final String CONTROLLER_MANAGER = "system:kube-controller-manager";
    static final String SCHEDULER = "system:kube-scheduler";

    private final Map<String, String> tokens = Stream.of(ADMIN, KUBELET, OPERATORS, CONTROLLER_MANAGER, SCHEDULER)
            .collect(toMap(user -> user, user -> UUID.randomUUID().toString()));

    String token(String user) {
        return Objects.requireNonNull(tokens.get(user), user);
    }

    /** The API server's token file. These users bypass RBAC, which is on only to test Fairlead's own roles. */
    String tokenFile() {
        return tokens.keySet().stream()
                .map(user -> "%s,%s,%s,system:masters\n".formatted(token(user), user, user))
                .collect(joining());
    }

    /** A new key for signing ServiceAccount tokens, as PEM. */
    static String newSigningKey() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(2048);
            byte[] key = generator.generateKeyPair().getPrivate().getEncoded();
            String body = Base64.getMimeEncoder(64, "\n".getBytes(UTF_8)).encodeToString(key);
            return "-----BEGIN PRIVATE KEY-----\n" + body + "\n-----END PRIVATE KEY-----\n";
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has RSA", e);
        }
    }
}
