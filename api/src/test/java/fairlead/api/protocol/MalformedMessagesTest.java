package fairlead.api.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Each test damages real messages at random, from a fixed seed. */
class MalformedMessagesTest {
    private static final String SECRET = "hunter2";
    private static final int ROUNDS = 3000;
    private static final List<String> VALUES = List.of(
            "\"hunter2\"",
            "{\"hunter2\":\"hunter2\"}",
            "[\"hunter2\"]",
            "[[]]",
            "[null]",
            "{}",
            "null",
            "true",
            "-1",
            "0.5",
            "1e999",
            "99999999999999999999",
            "\"\"");
    private static final List<String> FRAGMENTS =
            List.of(SECRET, "\"", "\\", "\\u", "{", "}", "[", "]", ",", ":", "\0", "\n", "-", "\ud800", "");

    private final Random random = new Random(5);

    @Test
    void damagedTextIsReadOrRefusedWithoutBeingQuoted() throws IOException {
        holdsAfter(text -> {
            int from = random.nextInt(text.length() + 1);
            int to = Math.min(text.length(), from + random.nextInt(8));
            return text.substring(0, from) + any(FRAGMENTS) + text.substring(to);
        });
    }

    @Test
    void aValueOfTheWrongTypeIsReadOrRefusedWithoutBeingQuoted() throws IOException {
        holdsAfter(text -> {
            JsonNode message = Json.MAPPER.readTree(text);
            JsonNode parent = any(containers(message).toList());
            JsonNode value = Json.MAPPER.readTree(any(VALUES));
            if (parent instanceof ArrayNode list) {
                list.add(value);
            } else if (parent instanceof ObjectNode object) {
                object.set(
                        any(Stream.concat(object.propertyNames().stream(), Stream.of(SECRET))
                                .toList()),
                        value);
            }
            return message.toString();
        });
    }

    private void holdsAfter(UnaryOperator<String> damage) throws IOException {
        List<String> whole = new ArrayList<>();
        for (Path recording : RecordedMessagesTest.recordings()) {
            whole.add(Files.readString(recording));
        }
        int refused = 0;
        for (int round = 0; round < ROUNDS; round++) {
            String text = damage.apply(damage.apply(any(whole)));
            try {
                assertThat(Wire.decode(text)).as(text).isNotNull();
            } catch (RuntimeException failure) {
                refused++;
                assertThat(failure)
                        .as(text)
                        .isInstanceOf(InvalidInputException.class)
                        .hasNoCause();
                assertThat(failure.getMessage())
                        .as(text)
                        .startsWith("The peer sent ")
                        .doesNotContain(SECRET);
            }
        }
        assertThat(refused).as("both outcomes were seen").isBetween(ROUNDS / 10, ROUNDS - 10);
    }

    private static Stream<JsonNode> containers(JsonNode node) {
        return node.isContainer()
                ? Stream.concat(Stream.of(node), node.valueStream().flatMap(MalformedMessagesTest::containers))
                : Stream.empty();
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
