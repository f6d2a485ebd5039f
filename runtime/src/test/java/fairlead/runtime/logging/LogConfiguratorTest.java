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
class LogConfiguratorTest {
    @Test
    void textIsOneLineWithoutTheFields() {
        assertThat(written(LogFormat.TEXT, LogConfiguratorTest::decision))
                .hasLineCount(1)
                .matches("(?s)\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d{3}(Z|[-+]\\d\\d:\\d\\d) INFO .*")
                .endsWith(" INFO probe - Job a b {}\n");
    }

    @Test
    void usersTextIsNeverExpanded() {
        String text = "${user.home} %level {}";

        assertThat(written(LogFormat.TEXT, log -> log.info("Job {}", text))).endsWith(" - Job " + text + "\n");
    }

    @Test
    void jsonHasTheFields() {
        var record = Json.MAPPER.readTree(written(LogFormat.JSON, LogConfiguratorTest::decision));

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
            action.accept(LoggerFactory.getLogger("fairlead.probe"));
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
