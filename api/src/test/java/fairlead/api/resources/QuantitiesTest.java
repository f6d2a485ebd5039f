package fairlead.api.resources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.InvalidInputException;
import java.math.BigDecimal;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantitiesTest {
    @ParameterizedTest
    @CsvSource({"2, 2", "0, 0", "+.5, 0.5", "500m, 0.5", "1n, 0.000000001", "1Ki, 1024", "2e3, 2000", "-250m, -0.25"})
    void aPlainNumberKeepsItsFractionAndItsSign(String text, BigDecimal number) {
        assertThat(Quantities.number(text)).isEqualByComparingTo(number);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-", "--1", "-+1", "1,5", "1 k", "half", "1e9999"})
    void whatIsNoNumberIsRefusedAndQuoted(String text) {
        assertThatThrownBy(() -> Quantities.number(text))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageStartingWith("\"" + text + "\" is not a quantity.");
    }

    @ParameterizedTest
    @CsvSource({
        "cpu, 2, 2000",
        "cpu, 500m, 500",
        "cpu, 0.5, 500",
        "cpu, .5, 500",
        "cpu, 2., 2000",
        "cpu, +1, 1000",
        "cpu, 1k, 1000000",
        "cpu, 250000u, 250",
        "memory, 0, 0",
        "memory, 129M, 129000000",
        "memory, 129e6, 129000000",
        "memory, 129E+6, 129000000",
        "memory, 123Mi, 128974848",
        "memory, 128974848000m, 128974848",
        "memory, 1.5Gi, 1610612736",
        "memory, 1Ki, 1024",
        "memory, 1E, 1000000000000000000",
        "memory, 1Ei, 1152921504606846976",
        "nvidia.com/gpu, 8, 8"
    })
    void readsEveryFormThatKubernetesDoes(String resource, String text, long amount) {
        assertThat(Quantities.parse(resource, text)).isEqualTo(amount);
    }

    @ParameterizedTest
    @CsvSource({
        "cpu, 0.1m, 1",
        "cpu, 1n, 1",
        "cpu, 1.0001, 1001",
        "memory, 400m, 1",
        "memory, 0.1Ki, 103",
        "memory, 1e-999, 1"
    })
    void roundsARequestUp(String resource, String text, long amount) {
        assertThat(Quantities.parse(resource, text)).isEqualTo(amount);
    }

    @Test
    void isExactUpToTheLargestLong() {
        assertThat(Quantities.parse("memory", "9223372036854775806")).isEqualTo(Long.MAX_VALUE - 1);
        assertThat(Quantities.parse("cpu", "9223372036854775.806")).isEqualTo(Long.MAX_VALUE - 1);
    }

    @ParameterizedTest
    @CsvSource({"memory, 9223372036854775808", "memory, 8Ei", "memory, 16Ei", "memory, 1e400", "cpu, 9223372036854776"})
    void stopsAtTheLargestLong(String resource, String text) {
        assertThat(Quantities.parse(resource, text)).isEqualTo(Long.MAX_VALUE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                ".",
                "-1",
                "1K",
                "1ki",
                "1mi",
                "1GB",
                "1 Gi",
                " 1",
                "Gi",
                "1e",
                "1e1.5",
                "1,5",
                "0x10",
                "1e999999999"
            })
    void refusesTheRestAndShowsAGoodExample(String text) {
        assertThatThrownBy(() -> Quantities.parse("memory", text))
                .isInstanceOf(InvalidInputException.class)
                .hasMessage("\"" + text
                        + "\" is not a valid amount of memory. Use a quantity of 0 or more, such as 2, 500m or 16Gi.");
    }

    @ParameterizedTest
    @CsvSource({
        "cpu, 2000, 2",
        "cpu, 1500, 1500m",
        "memory, 0, 0",
        "memory, 1025, 1025",
        "memory, 1610612736, 1536Mi",
        "hugepages-2Mi, 2097152, 2Mi",
        "memory, 4611686018427387904, 4Ei",
        "nvidia.com/gpu, 1024, 1024"
    })
    void writesAsKubectlWould(String resource, long amount, String text) {
        assertThat(Quantities.format(resource, amount)).isEqualTo(text);
    }

    @ParameterizedTest
    @CsvSource({"memory, 1000, 1000", "memory, 1610612737, 1536Mi", "memory, 17179869183, 15Gi", "cpu, 1999, 1999m"})
    void neverShowsPeopleMoreRoomThanThereIs(String resource, long amount, String text) {
        assertThat(Quantities.round(resource, amount)).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "memory", "nvidia.com/gpu"})
    void readsBackWhatItWrites(String resource) {
        var random = new Random(1);
        for (int i = 0; i < 2_000; i++) {
            long amount = (random.nextLong() << random.nextInt(64)) >>> (1 + random.nextInt(63));

            assertThat(Quantities.parse(resource, Quantities.format(resource, amount)))
                    .isEqualTo(amount);
        }
    }
}
