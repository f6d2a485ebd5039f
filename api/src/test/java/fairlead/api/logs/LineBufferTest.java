package fairlead.api.logs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LineBufferTest {
    private final LineBuffer prefixed = new LineBuffer("pod/a/main", LineBuffer.Layout.PREFIXED);

    @Test
    void aLineIsHeldUntilItIsWholeWhateverItsBytes() {
        assertThat(take(prefixed, "one\n\u00ff\u00c3")).isEqualTo("[pod/a/main] one\n");
        assertThat(take(prefixed, "\0\r\n\nlast")).isEqualTo("[pod/a/main] \u00ff\u00c3\0\r\n[pod/a/main] \n");
        assertThat(prefixed.rest()).asString(ISO_8859_1).isEqualTo("[pod/a/main] last\n");
        assertThat(prefixed.rest()).isEmpty();
    }

    @Test
    void aVeryLongLineIsBrokenAndLosesNothing() {
        String full = "x".repeat(LineBuffer.MAX_LENGTH);

        assertThat(take(prefixed, full + full + "y\n").lines())
                .containsExactly("[pod/a/main] " + full, "[pod/a/main] " + full, "[pod/a/main] y");
        assertThat(take(prefixed, full + "\n").lines()).hasSize(1);
    }

    @Test
    void anOnlySourcePassesAtOnceSoThatProgressBarsMove() {
        assertThat(take(new LineBuffer("pod/a/main", LineBuffer.Layout.RAW), "10%\r"))
                .isEqualTo("10%\r");
    }

    private static String take(LineBuffer lines, String bytes) {
        return new String(lines.take(bytes.getBytes(ISO_8859_1)), ISO_8859_1);
    }
}
