package fairlead.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextTest {
    @ParameterizedTest
    @ValueSource(ints = {'\n', '\r', '\t', 0x00, 0x1B, 0x85, 0x2028, 0x202E})
    void nothingCanStartANewLineOrSteerATerminal(int control) {
        assertThat(Text.oneLine("a" + Character.toString(control).repeat(2) + "b"))
                .isEqualTo("a b");
    }

    @Test
    void cutsLongTextBetweenWholeCharacters() {
        String rocket = Character.toString(0x1F680);

        assertThat(Text.oneLine(rocket.repeat(1000))).isEqualTo(rocket.repeat(1000));
        assertThat(Text.oneLine(rocket.repeat(1001))).isEqualTo(rocket.repeat(997) + "...");
    }

    @Test
    void theCauseIsTheInnermostMessage() {
        var failure = new RuntimeException("request failed", new IOException("Connection\nrefused"));

        assertThat(Text.cause(failure)).isEqualTo("Connection refused");
    }

    @Test
    void aFailureWithoutAMessageIsNamedByItsType() {
        assertThat(Text.cause(new TimeoutException())).isEqualTo("TimeoutException");
    }

    @Test
    void listsThreeItemsAndCountsTheRest() {
        assertThat(Text.few(List.of("a", "b", "c"), ", ")).isEqualTo("a, b, c");
        assertThat(Text.few(List.of("a", "b", "c", "d", "e"), "; ")).isEqualTo("a; b; c; and 2 more");
    }
}
