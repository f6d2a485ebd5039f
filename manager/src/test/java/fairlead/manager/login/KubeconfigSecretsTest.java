package fairlead.manager.login;

import static fairlead.manager.login.JoinedSecrets.claims;
import static fairlead.manager.login.JoinedSecrets.secret;
import static fairlead.manager.login.JoinedSecrets.sourceOf;
import static fairlead.manager.login.JoinedSecrets.token;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.Secrets;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.node.ObjectNode;

class KubeconfigSecretsTest {
    private static final String SERVER = "https://127.0.0.1:1";
    private static final String CLAIMS = claims("uid-1", Duration.ofDays(14));

    @Test
    void joinsTokenInJoinsSecretIsRenewedAndNeverPrinted() {
        var source = (KubeconfigSource.Renewable) sourceOf(secret(SERVER, token(CLAIMS)));

        assertThat(source.token().lifetime()).hasDays(14);
        assertThat(source + " " + source.token()).doesNotContain(token(CLAIMS));
    }

    @Test
    void aSecretWithoutTheAnnotationIsOnlyRead() {
        ObjectNode secret = secret(SERVER, token(CLAIMS));
        secret.withObject("/metadata").remove("annotations");

        assertThat(sourceOf(secret)).isInstanceOf(KubeconfigSource.Fixed.class);
    }

    static Stream<String> otherTokens() {
        return Stream.of(
                "hunter2",
                "a.b.c",
                token("[]"),
                token(CLAIMS.replace("\"exp\"", "\"other\"")),
                token(CLAIMS.replace("\"exp\": 1", "\"exp\": 9223372031")),
                token(CLAIMS.replace("\"fairlead-hub\"", "\"admin\"")),
                token(CLAIMS.replace("fairlead-hub-binding", "mine")));
    }

    @ParameterizedTest
    @MethodSource("otherTokens")
    void somebodysOwnTokenInJoinsSecretIsOnlyRead(String token) {
        assertThat(sourceOf(secret(SERVER, token))).isInstanceOf(KubeconfigSource.Fixed.class);
    }

    @Test
    void aMalformedKubeconfigIsLeftForTheLinkToReport() {
        ObjectNode secret = secret(SERVER, "");
        secret.putObject("data").put("kubeconfig", Secrets.encode("users: [unclosed"));

        assertThat(sourceOf(secret)).isInstanceOf(KubeconfigSource.Fixed.class);
    }
}
