package fairlead.manager.login;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.InvalidInputException;
import io.fabric8.kubernetes.client.Config;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MalformedKubeconfigTest {
    private static final String SECRET = "hunter2";
    private static final int ROUNDS = 3000;
    private static final List<String> FRAGMENTS = List.of(
            SECRET,
            SECRET + ": ",
            "\n",
            "\n    ",
            " ",
            "\t",
            ":",
            "- ",
            "? ",
            "'",
            "\"",
            "\"\\x",
            "\\",
            "{",
            "}",
            "[",
            "]",
            "#",
            "|",
            ">",
            "&a ",
            "*a",
            "*" + SECRET,
            "<<: ",
            "!!int ",
            "!!binary ",
            "!!set ",
            "!!map ",
            "!" + SECRET + " ",
            "%",
            "\n---\n",
            "${" + SECRET + "}",
            "\0",
            "\uFEFF",
            "\uD83D\uDE00",
            "1e999",
            "~",
            "");

    private final Random random = new Random(5);

    @Test
    void aDamagedKubeconfigIsSafeToUseOrRefusedWithoutBeingQuoted() {
        Credential credential = Credential.generate("EC", 256);
        String certificate = Credential.base64(credential.certificate());
        String key = Credential.base64(credential.pkcs8Key());
        String server = "server: https://127.0.0.1:6443";
        List<String> whole = List.of(
                SafeKubeconfigTest.kubeconfig(List.of(server), List.of("token: " + SECRET)),
                SafeKubeconfigTest.kubeconfig(
                        List.of(server, "certificate-authority-data: " + certificate),
                        List.of("client-certificate-data: " + certificate, "client-key-data: " + key)));
        int refused = 0;
        for (int round = 0; round < ROUNDS; round++) {
            String text = whole.get(round % 2);
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                text = damaged(text);
            }
            try {
                Config config = SafeKubeconfig.read(text.getBytes(UTF_8));
                assertThat(config.getMasterUrl()).as(text).startsWith("https://");
                assertThat(config.isTrustCerts()).as(text).isFalse();
            } catch (RuntimeException failure) {
                refused++;
                assertThat(failure)
                        .as(text)
                        .isInstanceOf(InvalidInputException.class)
                        .hasNoCause();
                assertThat(failure.getMessage())
                        .as(text)
                        .startsWith("the kubeconfig ")
                        .doesNotContain(SECRET)
                        .doesNotContainPattern("[A-Za-z0-9+/]{24}");
            }
        }
        assertThat(refused).as("both outcomes were seen").isBetween(ROUNDS / 10, ROUNDS - 10);
    }

    /** Picks a line first, so that the long lines of base64 do not take most of the damage. */
    private String damaged(String text) {
        List<String> lines = new ArrayList<>(text.lines().toList());
        int index = random.nextInt(lines.size());
        String line = lines.get(index);
        int from = random.nextBoolean() ? line.indexOf(": ") + 1 : random.nextInt(line.length() + 1);
        int to = Math.min(line.length(), from + random.nextInt(4));
        String fragment = FRAGMENTS.get(random.nextInt(FRAGMENTS.size()));
        switch (random.nextInt(6)) {
            case 0 -> lines.remove(index);
            case 1 -> lines.add(random.nextInt(lines.size()), line);
            case 2 -> lines.set(index, line.substring(0, from) + " " + fragment + line.substring(from));
            default -> lines.set(index, line.substring(0, from) + fragment + line.substring(to));
        }
        return String.join("\n", lines);
    }
}
