package fairlead.runtime.logging;

import fairlead.api.Json;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.KeyValuePair;
import org.slf4j.event.Level;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.node.ObjectNode;

/** A log record as one line of JSON. */
final class JsonRecords {
    /** ASCII only, because a container's locale is as a rule C, in which anything else would come out as "?". */
    private static final ObjectWriter WRITER = Json.MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII);

    private JsonRecords() {}

    static String of(
            Instant time,
            Level level,
            String logger,
            String message,
            List<KeyValuePair> fields,
            @Nullable Throwable failure) {
        ObjectNode record = Json.object()
                .put("time", time.truncatedTo(ChronoUnit.MILLIS).toString())
                .put("level", level.name().toLowerCase(Locale.ROOT))
                .put("logger", logger)
                .put("message", message);
        for (KeyValuePair field : fields) {
            record.putIfAbsent(
                    field.key,
                    field.value instanceof Integer number
                            ? Json.number(number)
                            : record.stringNode(String.valueOf(field.value)));
        }
        if (failure != null) {
            StringWriter trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            record.put("stackTrace", trace.toString());
        }
        return WRITER.writeValueAsString(record);
    }
}
