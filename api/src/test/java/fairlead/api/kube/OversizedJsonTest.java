package fairlead.api.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.Json;
import org.junit.jupiter.api.Test;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.JsonNode;

class OversizedJsonTest {
    private static final String SOUND = "{\"name\":\"sound\",\"count\":9007199254740993,\"share\":0.1}";

    @Test
    void theNeighboursOfAnObjectNestedAsDeepAsAServerAllowsAreReadWhole() {
        JsonNode list = read("[%s,{\"name\":\"deep\",\"spec\":%s},%s]"
                .formatted(SOUND, "[".repeat(10_000) + "]".repeat(10_000), SOUND));

        assertThat(list.path(0)).isEqualTo(list.path(2)).hasToString(SOUND);
        assertThat(list.at("/1/name").asString()).isEqualTo("deep");
    }

    @Test
    void aNameThatIsTooLongIsLeftOutWithItsValue() {
        assertThat(read("{\"%s\":{\"a\":[1]},\"next\":2}".formatted("€".repeat(20_000))))
                .hasToString("{\"next\":2}");
    }

    @Test
    void whatIsNotJsonIsStillRefused() {
        assertThatThrownBy(() -> read("{\"a\":")).isInstanceOf(StreamReadException.class);
    }

    private static JsonNode read(String json) {
        return OversizedJson.read(json.getBytes(UTF_8), Json.MAPPER::readTree);
    }
}
