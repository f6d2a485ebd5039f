package fairlead.api.nodes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.InvalidInputException;
import fairlead.api.nodes.Requirement.Operator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LabelSelectorsTest {
    private static final Map<String, String> LABELS =
            Map.of("region", "eu", "example.com/tier", "on-demand", "gpus", "8", "blank", "");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            region=eu                                 | true
            region==eu                                | true
            region = eu                               | true
            region=EU                                 | false
            region!=eu                                | false
            zone!=a                                   | true
            blank=                                    | true
            zone=                                     | false
            region                                    | true
            zone                                      | false
            !zone                                     | true
            ! region                                  | false
            region in (us, eu)                        | true
            region in(us)                             | false
            zone in (a)                               | false
            example.com/tier notin (spot,preemptible) | true
            region notin ( eu )                       | false
            zone notin (a)                            | true
            gpus>4                                    | true
            gpus < 8                                  | false
            region>4                                  | false
            region in (us,eu),!zone,gpus in (4,8)     | true
            region in (us,eu), zone                   | false
            """)
    void selectsAsKubectlDoes(String selector, boolean selected) {
        assertThat(Requirement.allMatch(LabelSelectors.parse(selector), LABELS)).isEqualTo(selected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " \n"})
    void blankTextAsksForNothing(String text) {
        assertThat(LabelSelectors.parse(text)).isEmpty();
    }

    @Test
    void aSelectorMayBeFoldedOverLines() {
        assertThat(LabelSelectors.parse("region in (eu,\r\n\tus),\n!retired\n"))
                .containsExactly(
                        new Requirement("region", Operator.IN, List.of("eu", "us")),
                        new Requirement("retired", Operator.DOES_NOT_EXIST, List.of()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "region: eu", "region=eu;tier=spot", "region=eu tier=spot", "region='eu'", "region=eu.", "region=-eu",
                        "=eu",
                "!region=eu", "region IN (eu)", "region in eu", "region in ()", "region in ( )", "region in (eu",
                        "region in (e u)",
                "!a/b/c", "!example.com/", "Example.com/tier", "gpus>many", "gpus>=4", "région=eu"
            })
    void refusesAMalformedTermAndQuotesIt(String term) {
        assertThatThrownBy(() -> LabelSelectors.parse(term + ",fine=yes"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageStartingWith("\"" + term + "\" is not part of a label selector.");
    }

    @ParameterizedTest
    @ValueSource(strings = {",", "a,", "a,,b"})
    void refusesAStrayComma(String text) {
        assertThatThrownBy(() -> LabelSelectors.parse(text)).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void refusesAValueThatNoLabelCanHave() {
        assertThat(LabelSelectors.parse("a=" + "x".repeat(63))).hasSize(1);
        assertThatThrownBy(() -> LabelSelectors.parse("a=" + "x".repeat(64))).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void takesUpTo4096Characters() {
        assertThat(LabelSelectors.parse("a,".repeat(2047) + "ab")).hasSize(2048);
        assertThatThrownBy(() -> LabelSelectors.parse("a,".repeat(2048) + "a")).hasMessageContaining("too long");
    }
}
