package fairlead.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource({
        "0, PT0S",
        "1m30s, PT90S",
        "500ms, PT0.5S",
        "168h0m0s, P7D",
        "-1.5h, PT-90M",
        "+.5s, PT0.5S",
        "1.s, PT1S",
        "1us1µs1μs1.9ns, PT0.000003001S"
    })
    void readsWhatGoReads(String text, Duration expected) {
        assertThat(Durations.parse(text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-", "15", "s", ".s", "1d", "15S", "1m30", "1m 30s", " 1s", "1m-1s", "1e3s", "PT15S"})
    void refusesWhatGoRefuses(String text) {
        assertThatThrownBy(() -> Durations.parse(text))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageStartingWith("\"" + text + "\" is not a duration.");
    }

    @Test
    void refusesToOverflow() {
        assertThat(Durations.parse("2562047h47m16.854775807s")).isEqualTo(Duration.ofNanos(Long.MAX_VALUE));
        assertThatThrownBy(() -> Durations.parse("2562047h47m16.854775808s")).hasMessageContaining("292 years");
    }
}
