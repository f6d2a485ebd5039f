package fairlead.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class YamlTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "a:\n  b: c\n",
                "a:\r\n  b: c\r\n",
                "\uFEFFa:\n  b: c",
                "---\na: {b: c}\n---\n# nothing\n",
                "{\n\t\"a\":\t{\"b\":\"c\"}\n}",
                "a:\n  <<: {b: c}\n",
                "a:\n  <<: {b: overridden}\n  b: c\n"
            })
    void readsEverySpellingAlike(String text) {
        assertThat(read(text)).isEqualTo("{\"a\":{\"b\":\"c\"}}");
    }

    @Test
    void readsTheUtf16ThatPowerShellWrites() {
        assertThat(Yaml.read("\uFEFFa: é\r\n".getBytes(UTF_16LE), "it")).hasToString("{\"a\":\"é\"}");
    }

    @Test
    void typesScalarsAsKubernetesDoes() {
        assertThat(read("a: [yes, Off, 'yes', 7, 1.5, '7', ~, 5m]"))
                .isEqualTo("{\"a\":[true,false,\"yes\",7,1.5,\"7\",null,\"5m\"]}");
    }

    @Test
    void readsNumbersAsKubectlDoes() {
        assertThat(read("a: [0644, 0o17, 0x1F, -0b11, 1_000, 08, 2.0, 1e3, 0, 9007199254740993, 1e999, 1.2.3, _1]"))
                .isEqualTo("{\"a\":[420,15,31,-3,1000,8,2,1000,0,9007199254740993,\"1e999\",\"1.2.3\",\"_1\"]}");
    }

    @Test
    void aStringTagKeepsAValueAsText() {
        assertThat(read("a: [!!str 7, !!str yes, y, N]")).isEqualTo("{\"a\":[\"7\",\"yes\",true,false]}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a: 1\n---\nb: 2",
                "\uFEFFa: 1\r\n\uFEFF---\r\nb: 2",
                "{\"a\":1}\n{\"b\":2}\n",
                "{\r\n\t\"a\": 1\r\n}\r\n\r\n\uFEFF{\r\n\t\"b\": 2\r\n}"
            })
    void readsFilesThatWereJoined(String text) {
        assertThat(Yaml.readAll(text.getBytes(UTF_8), "it")).hasToString("[{\"a\":1}, {\"b\":2}]");
    }

    @Test
    void onlyAliasesCountAgainstTheLimitOnValues() {
        byte[] dense = ("[" + "0,".repeat(150_000) + "]").getBytes(UTF_8);

        assertThat(Yaml.readAll(dense, "it").get(0).size()).isEqualTo(150_000);
    }

    @Test
    void aUsersOwnKubeconfigMayBeLargerThanASecret() {
        byte[] large = ("- " + "b".repeat(1000) + "\n").repeat(2000).getBytes(UTF_8);

        assertThat(Yaml.readAllSecret(large, "it").get(0).size()).isEqualTo(2000);
        assertThatThrownBy(() -> Yaml.readAllSecret("token: *hunter2".getBytes(UTF_8), "it"))
                .hasMessageContaining("line 1")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void followsAliases() {
        assertThat(read("a: &x [1]\nb: *x")).isEqualTo("{\"a\":[1],\"b\":[1]}");
    }

    @Test
    void refusesOtherEncodings() {
        assertThatThrownBy(() -> Yaml.read("a: é".getBytes(ISO_8859_1), "it"))
                .hasMessage("it is not UTF-8 text. Save it as UTF-8.");
    }

    static Stream<Arguments> unusable() {
        return Stream.of(
                arguments("# nothing", "is empty"),
                arguments("YTogYg==", "is not a YAML mapping"),
                arguments("a: 1\n---\nb: 2", "holds 2 YAML documents"),
                arguments("a:\n  b: 1\n  b: 2", "sets a.b a second time at line 3, column 3"),
                arguments("a: 1\n b: 2", "is not valid YAML at line 2"),
                arguments("a: {{ template }}", "has a key that is not text at line 1"),
                arguments("a: \0", "has control characters"),
                arguments("a: " + "b".repeat(Yaml.MAX_BYTES), "is larger than 1 MiB"),
                arguments("a: " + "[".repeat(20_000), "nests too deeply"),
                arguments("a: &a [*a]", "nests too deeply"),
                arguments("a: &a {<<: *a}", "nests too deeply"),
                arguments("a: \"\\UFFFFFFFF\"", "plain YAML"),
                arguments(aliasBomb(24, 2), "expands to too many values"),
                arguments(aliasBomb(9, 9), "too many YAML aliases"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("unusable")
    void refusesWhatItCannotRead(String text, String cause) {
        assertThatThrownBy(() -> read(text))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(cause);
    }

    private static String aliasBomb(int levels, int width) {
        var text = new StringBuilder("l0: &l0 [x]\n");
        for (int level = 1; level <= levels; level++) {
            text.append("l%d: &l%d [%s]\n".formatted(level, level, ("*l" + (level - 1) + " ,").repeat(width)));
        }
        return text.toString();
    }

    private static String read(String text) {
        return Yaml.read(text.getBytes(UTF_8), "it").toString();
    }
}
