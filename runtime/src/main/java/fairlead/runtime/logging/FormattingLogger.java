package fairlead.runtime.logging;

import fairlead.api.Json;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.Marker;
import org.slf4j.event.KeyValuePair;
import org.slf4j.event.Level;
import org.slf4j.event.LoggingEvent;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.spi.LoggingEventAware;

/** Writes each record in the {@link LogFormat} in use. Text leaves the fields out, since its messages say the same. */
final class FormattingLogger extends LegacyAbstractLogger implements LoggingEventAware {
    private static final long serialVersionUID = 1;

    private final transient Logger text;

    FormattingLogger(Logger text) {
        this.text = text;
        this.name = text.getName();
    }

    @Override
    public void log(LoggingEvent event) {
        write(
                event.getLevel(),
                MessageFormatter.basicArrayFormat(event.getMessage(), event.getArgumentArray()),
                Json.orEmpty(event.getKeyValuePairs()),
                event.getThrowable());
    }

    @Override
    protected void handleNormalizedLoggingCall(
            Level level,
            @Nullable Marker marker,
            @Nullable String pattern,
            Object @Nullable [] arguments,
            @Nullable Throwable failure) {
        write(level, MessageFormatter.basicArrayFormat(pattern, arguments), List.of(), failure);
    }

    private void write(Level level, @Nullable String message, List<KeyValuePair> fields, @Nullable Throwable failure) {
        if (LogFormat.current() == LogFormat.JSON) {
            System.err.println(JsonRecords.of(Instant.now(), level, name, String.valueOf(message), fields, failure));
        } else {
            // A line break in someone's text must not start what looks like another record.
            text.atLevel(level)
                    .setCause(failure)
                    .log("{}", String.valueOf(message).replace('\n', ' ').replace('\r', ' '));
        }
    }

    @Override
    protected @Nullable String getFullyQualifiedCallerName() {
        return null;
    }

    @Override
    public boolean isTraceEnabled() {
        return text.isTraceEnabled();
    }

    @Override
    public boolean isDebugEnabled() {
        return text.isDebugEnabled();
    }

    @Override
    public boolean isInfoEnabled() {
        return text.isInfoEnabled();
    }

    @Override
    public boolean isWarnEnabled() {
        return text.isWarnEnabled();
    }

    @Override
    public boolean isErrorEnabled() {
        return text.isErrorEnabled();
    }
}
