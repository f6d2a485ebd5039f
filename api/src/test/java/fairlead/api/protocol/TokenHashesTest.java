package fairlead.api.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.api.InvalidInputException;
import fairlead.api.Names;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TokenHashesTest {
    @ParameterizedTest
    @ValueSource(strings = {",", ", ", "\n"})
    void eitherOfTwoTokensIsAcceptedAndNoOther(String separator) {
        String upperCase = TokenHashes.hash("new").toUpperCase(Locale.ROOT);
        TokenHashes both = stored(TokenHashes.hash("old") + separator + upperCase);

        both.check();
        assertThat(Stream.of("old", "new", "other", "", TokenHashes.hash("old")).filter(both::accepts))
                .containsExactly("old", "new");
    }

    /** This is what a script stores when its variable for the token is unset. */
    @Test
    void theHashOfNothingLetsNobodyIn() {
        assertThat(stored(TokenHashes.hash("")).accepts("")).isFalse();
    }

    @Test
    void whatIsNotOneOrTwoHashesIsRefusedWithoutBeingQuoted() {
        String three = String.join(",", TokenHashes.hash("a"), TokenHashes.hash("b"), TokenHashes.hash("c"));

        for (String text : List.of("hunter2", TokenHashes.hash("a") + "  -", three)) {
            assertThatThrownBy(stored(text)::check)
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("fairlead.dev/token-sha256")
                    .hasMessageNotContaining(text);
        }
    }

    private static TokenHashes stored(String annotation) {
        return TokenHashes.of(Map.of(Names.TOKEN_HASH_ANNOTATION, annotation));
    }
}
