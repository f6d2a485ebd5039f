package fairlead.api.resources;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.InvalidInputException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MalformedQuantitiesTest {
    private static final int ROUNDS = 20_000;
    private static final List<String> PIECES = List.of(
            "0",
            "1",
            "7",
            "999",
            "9".repeat(39),
            ".",
            "+",
            "-",
            "e",
            "E",
            "e999",
            "e-999",
            "m",
            "n",
            "k",
            "K",
            "Ki",
            "Ei",
            "i",
            " ",
            "\n",
            "\u0663",
            "%s",
            "NaN",
            "0x");

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "memory"})
    void anyTextIsRefusedOrIsAnAmountThatCanBeWrittenBack(String resource) {
        Random random = new Random(5);
        int refused = 0;
        for (int round = 0; round < ROUNDS; round++) {
            String text = random.ints(random.nextInt(6), 0, PIECES.size())
                    .mapToObj(PIECES::get)
                    .collect(Collectors.joining());
            long amount;
            try {
                amount = Quantities.parse(resource, text);
            } catch (RuntimeException failure) {
                refused++;
                assertThat(failure)
                        .as(text)
                        .isInstanceOf(InvalidInputException.class)
                        .hasMessageContaining(resource);
                assertThat(Quantities.respell(resource, text)).isEqualTo(text);
                continue;
            }
            assertThat(amount).as(text).isNotNegative();
            assertThat(Long.signum(amount))
                    .as(text)
                    .isEqualTo(Quantities.number(text).signum());
            assertThat(Quantities.parse(resource, Quantities.format(resource, amount)))
                    .as(text)
                    .isEqualTo(amount);
        }
        assertThat(refused).as("both outcomes were seen").isBetween(ROUNDS / 10, ROUNDS - 500);
    }
}
