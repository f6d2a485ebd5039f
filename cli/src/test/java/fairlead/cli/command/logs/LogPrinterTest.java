package fairlead.cli.command.logs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Problem;
import fairlead.api.logs.LogFrame;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogPrinterTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final StringWriter err = new StringWriter();
    private final LogPrinter printer = new LogPrinter(new PrintStream(out), new PrintWriter(err, true));

    @Test
    void bytesGoToTheOutputAndNotesBesideIt() {
        Problem end = relay("""
                {"note":"Waiting."}
                {}
                {"data":"/wAK"}
                {"end":{"reason":"Complete","message":""}}
                """);

        assertThat(end).isEqualTo(LogFrame.COMPLETE);
        assertThat(out.toByteArray()).containsExactly(0xff, 0, '\n');
        assertThat(err.toString().lines()).containsExactly("Waiting.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"data\":\"/wAK\"}\n", "{\"data\":\"/w"})
    void aLogWithoutItsEndIsCutShort(String frames) {
        assertThat(relay(frames).message()).contains("cut short");
    }

    @Test
    void aClosedPipeEndsItQuietly() {
        printer.out().close();

        assertThat(relay("{\"data\":\"/wAK\"}\n")).isEqualTo(LogFrame.COMPLETE);
    }

    private Problem relay(String frames) {
        return printer.relay(new ByteArrayInputStream(frames.getBytes(UTF_8)));
    }
}
