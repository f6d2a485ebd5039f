package fairlead.runtime.logging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

@Isolated
class FormattingLoggerTest {
    @Test
    void textIsOneLineWithoutTheFields() {
        assertThat(written(LogFormat.TEXT, FormattingLoggerTest::decision))
                .hasLineCount(1)
                .endsWith(" INFO probe - Job a b {}\n");
    }

    @Test
    void jsonHasTheFields() {
        var record = Json.MAPPER.readTree(written(LogFormat.JSON, FormattingLoggerTest::decision));

        assertThat(record.path("job").asString()).isEqualTo("train");
        assertThat(record.path("message").asString()).isEqualTo("Job a\nb {}");
    }

    @Test
    void bothKeepTheStackTraceAndTheLevels() {
        Consumer<Logger> failure = log -> {
            log.debug("unseen");
            log.error("Cannot {}", "go on", new IllegalStateException("bug"));
        };

        assertThat(written(LogFormat.JSON, failure))
                .hasLineCount(1)
                .contains("Cannot go on", "IllegalStateException: bug");
        assertThat(written(LogFormat.TEXT, failure))
                .contains("Cannot go on", "\tat ")
                .doesNotContain("unseen");
    }

    private static String written(LogFormat format, Consumer<Logger> action) {
        PrintStream original = System.err;
        var bytes = new ByteArrayOutputStream();
        System.setErr(new PrintStream(bytes, true, UTF_8));
        format.use();
        try {
            action.accept(new FormattingLogger(LoggerFactory.getLogger("probe")));
        } finally {
            LogFormat.TEXT.use();
            System.setErr(original);
        }
        return bytes.toString(UTF_8);
    }

    private static void decision(Logger log) {
        log.atInfo().addKeyValue("job", "train").log("Job {}", "a\nb {}");
    }
}
