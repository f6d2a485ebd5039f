package fairlead.runtime.logging;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import fairlead.api.Json;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.slf4j.event.KeyValuePair;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.node.ObjectNode;

/** How the whole process writes its log. */
public enum LogFormat {
    TEXT,
    JSON;

    private static final DateTimeFormatter TEXT_TIME = DateTimeFormatter.ofPattern(
                    "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", Locale.ROOT)
            .withZone(ZoneId.systemDefault());

    private static volatile LogFormat current = TEXT;

    public static LogFormat current() {
        return current;
    }

    public void use() {
        current = this;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    String write(ILoggingEvent event) {
        return this == JSON
                ? json(event) + "\n"
                : text(event) + "\n" + ThrowableProxyUtil.asString(event.getThrowableProxy());
    }

    /** Leaves the fields out, since the message says the same. */
    private static String text(ILoggingEvent event) {
        String logger = event.getLoggerName().substring(event.getLoggerName().lastIndexOf('.') + 1);
        // A line break in a user's text must not start what looks like another record.
        String message =
                String.valueOf(event.getFormattedMessage()).replace('\n', ' ').replace('\r', ' ');
        return TEXT_TIME.format(event.getInstant()) + " " + event.getLevel() + " " + logger + " - " + message;
    }

    /** Logback's own JSON encoder has other fields than the docs promise. */
    static String json(ILoggingEvent event) {
        ObjectNode record = Json.object()
                .put("time", event.getInstant().truncatedTo(ChronoUnit.MILLIS).toString())
                .put("level", event.getLevel().toString().toLowerCase(Locale.ROOT))
                .put("logger", event.getLoggerName())
                .put("message", String.valueOf(event.getFormattedMessage()));
        for (KeyValuePair field : Json.orEmpty(event.getKeyValuePairs())) {
            record.putIfAbsent(
                    field.key,
                    field.value instanceof Integer number
                            ? Json.number(number)
                            : record.stringNode(String.valueOf(field.value)));
        }
        if (event.getThrowableProxy() != null) {
            record.put("stackTrace", ThrowableProxyUtil.asString(event.getThrowableProxy()));
        }
        // A container's locale is usually C, in which anything but ASCII would come out as "?".
        return Json.MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII).writeValueAsString(record);
    }
}
