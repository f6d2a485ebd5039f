package fairlead.runtime.logging;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.slf4j.event.KeyValuePair;
import org.slf4j.event.Level;

class JsonRecordsTest {
    private static final Instant TIME = Instant.parse("2030-01-01T12:00:00.123456Z");

    @Test
    void fieldsFollowTheMessageAndCannotReplaceIt() {
        var fields = List.of(new KeyValuePair("attempt", 2), new KeyValuePair("message", "forged"));

        assertThat(JsonRecords.of(TIME, Level.INFO, "core", "Admitted", fields, null))
                .isEqualTo(
                        "{'time':'2030-01-01T12:00:00.123Z','level':'info','logger':'core','message':'Admitted','attempt':2}"
                                .replace('\'', '"'));
    }

    @Test
    void anyTextAndAWholeStackTraceFitOneLineOfAscii() {
        String text = "a\"},{\"level\":\"error\n\r\033[31m\u2028 é 🚀 \\";
        var failure = new IllegalStateException("outer", new IllegalArgumentException(text));

        String line = JsonRecords.of(TIME, Level.ERROR, "core", text, List.of(new KeyValuePair("job", text)), failure);

        var record = Json.MAPPER.readTree(line);
        assertThat(line).matches("[ -~]+");
        assertThat(record.path("message").asString()).isEqualTo(text);
        assertThat(record.path("job").asString()).isEqualTo(text);
        assertThat(record.path("stackTrace").asString()).contains("outer", "\tat ", "Caused by", text);
    }
}
