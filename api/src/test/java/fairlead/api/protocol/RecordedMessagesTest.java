package fairlead.api.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Managers and agents are upgraded apart. The recordings are what a release has sent: add to them, never edit one. */
class RecordedMessagesTest {
    private static final Path RECORDINGS =
            Path.of(System.getProperty("fairlead.root"), "api/src/test/resources/recorded/messages-v1");
    private static final Path LOGS_OFFER = RECORDINGS.resolve("Offers.json");

    static Stream<String> types() {
        return Stream.of(Message.class.getPermittedSubclasses())
                .filter(type -> type != Message.Unknown.class)
                .map(Class::getSimpleName);
    }

    static List<Path> recordings() throws IOException {
        try (Stream<Path> files = Files.list(RECORDINGS)) {
            return files.filter(file -> !file.equals(LOGS_OFFER)).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("types")
    void everyMessageHasARecording(String type) {
        assertThat(RECORDINGS.resolve(type + ".json")).exists();
    }

    @ParameterizedTest
    @MethodSource("recordings")
    void aRecordingIsReadInFullAndWrittenAsItsReleaseExpects(Path recording) throws IOException {
        String text = Files.readString(recording);

        assertKept(Json.MAPPER.readTree(text), Json.MAPPER.readTree(Wire.encode(Wire.decode(text))), "");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'type':'Hello','version':2,'instance':'a','clusterId':'b'}",
                "{'type':'Hello','version':2,'identity':{'instance':'a'}}",
                "{'instance':{'pod':'a'},'clusterId':['b'],'version':2,'type':'Hello'}"
            })
    void aHelloOfALaterVersionTellsItsVersionWhateverElseHasChanged(String text) {
        assertThat(Wire.decode(text.replace('\'', '"')))
                .isInstanceOfSatisfying(
                        Message.Hello.class,
                        hello -> assertThat(hello.version()).isEqualTo(2));
    }

    @Test
    void theOfferOfLogsIsSentAsRecordedAndIgnoredWhenRead() throws IOException {
        assertThat(Wire.LOGS_OFFER).isEqualTo(Files.readString(LOGS_OFFER).strip());
        assertThat(Wire.decode(Wire.LOGS_OFFER)).isEqualTo(new Message.Unknown());
    }

    @Test
    void aHelloOfThisVersionGetsNoSuchLeniency() {
        assertThatThrownBy(() -> Wire.decode("{\"type\":\"Hello\",\"version\":1,\"instance\":{}}"))
                .hasMessage("The peer sent a malformed message: a field is missing or of the wrong type at instance.");
    }

    /** Every recorded field must be unchanged, but fields may have been added since. */
    private static void assertKept(JsonNode recorded, JsonNode today, String path) {
        if (recorded.isObject() && today.isObject()) {
            recorded.forEachEntry((name, value) -> assertKept(value, today.path(name), path + "/" + name));
        } else if (recorded.isArray() && today.isArray() && recorded.size() == today.size()) {
            for (int i = 0; i < recorded.size(); i++) {
                assertKept(recorded.path(i), today.path(i), path + "/" + i);
            }
        } else {
            assertThat((Object) today).as(path).isEqualTo(recorded);
        }
    }
}
