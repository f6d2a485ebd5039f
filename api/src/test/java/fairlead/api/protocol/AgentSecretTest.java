package fairlead.api.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.kube.Secrets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class AgentSecretTest {
    private static final AgentSecret GOOD =
            new AgentSecret("wss://hub.example:8443", "worker1", "a certificate", "s3cret");

    private final ObjectNode data = GOOD.toData();

    @Test
    void readsWhatTheManagerWrites() {
        assertThat(data.path("token").asString()).isEqualTo("czNjcmV0");
        assertThat(parse()).isEqualTo(GOOD);
    }

    @Test
    void forgivesTheNewlineThatAFileEndsWith() {
        data.put("token", Secrets.encode("s3cret\n"));

        assertThat(parse()).isEqualTo(GOOD);
    }

    @ParameterizedTest
    @ValueSource(strings = {"url", "cluster", "ca.crt", "token"})
    void namesAMissingKey(String key) {
        data.remove(key);

        assertThatThrownBy(this::parse)
                .isInstanceOf(InvalidInputException.class)
                .hasMessage("Secret fairlead-system/fairlead-agent cannot be used: it has no key \"" + key
                        + "\". It needs url, cluster, ca.crt and token.");
    }

    @ParameterizedTest
    @CsvSource({
        "url, ws://hub.example",
        "url, https://hub.example",
        "url, wss:///path",
        "url, wss://a b",
        "cluster, ../worker2",
        "cluster, Worker1",
        "token, s3cret with spaces",
        "token, s3cretä"
    })
    void namesTheKeyOfABadValueButNeverTheValue(String key, String value) {
        data.put(key, Secrets.encode(value));

        assertThatThrownBy(this::parse)
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("its key \"" + key + "\"")
                .hasMessageNotContaining(value);
    }

    @Test
    void printsWithoutItsToken() {
        assertThat(GOOD).hasToString("worker1 at wss://hub.example:8443");
    }

    private AgentSecret parse() {
        return AgentSecret.parse(Json.object().set("data", data));
    }
}
