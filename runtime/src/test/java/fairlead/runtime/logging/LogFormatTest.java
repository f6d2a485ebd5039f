package fairlead.runtime.logging;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.LoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import fairlead.api.Json;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.slf4j.event.KeyValuePair;

class LogFormatTest {
    private static final Instant TIME = Instant.parse("2030-01-01T12:00:00.123456Z");

    @Test
    void fieldsFollowTheMessageAndCannotReplaceIt() {
        var fields = List.of(new KeyValuePair("attempt", 2), new KeyValuePair("message", "forged"));

        assertThat(json(Level.INFO, "Admitted", fields, null))
                .isEqualTo(
                        "{'time':'2030-01-01T12:00:00.123Z','level':'info','logger':'core','message':'Admitted','attempt':2}"
                                .replace('\'', '"'));
    }

    @Test
    void anyTextAndAWholeStackTraceFitOneLineOfAscii() {
        String text = "a\"},{\"level\":\"error\n\r\033[31m\u2028 é 🚀 \\";
        var failure = new IllegalStateException("outer", new IllegalArgumentException(text));

        String line = json(Level.ERROR, text, List.of(new KeyValuePair("job", text)), failure);

        var record = Json.MAPPER.readTree(line);
        assertThat(line).matches("[ -~]+");
        assertThat(record.path("message").asString()).isEqualTo(text);
        assertThat(record.path("job").asString()).isEqualTo(text);
        assertThat(record.path("stackTrace").asString()).contains("outer", "\tat ", "Caused by", text);
    }

    private static String json(Level level, String message, List<KeyValuePair> fields, Throwable failure) {
        var event = new LoggingEvent();
        event.setInstant(TIME);
        event.setLevel(level);
        event.setLoggerName("core");
        event.setMessage(message);
        event.setKeyValuePairs(fields);
        if (failure != null) {
            event.setThrowableProxy(new ThrowableProxy(failure));
        }
        return LogFormat.json(event);
    }
}
