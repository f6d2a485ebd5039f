package fairlead.runtime.login;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import fairlead.api.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** A plugin that a server runs. The CLI's LoginTest covers one that a person runs. */
@Timeout(30)
class ExecLoginTest {
    private static final Duration AMPLE = Duration.ofSeconds(20);

    @Test
    void readsTheTokenAndItsEndHoweverMuchGoesToStandardError() {
        ExecCredential credential = run(AMPLE, """
                head -c 200000 /dev/zero >&2
                echo '{"status": {"token": "hunter2", "expirationTimestamp": "2030-01-01T00:00:00Z"}}'
                """);

        assertThat(credential.token()).isEqualTo("hunter2");
        assertThat(credential.expires()).contains(Instant.parse("2030-01-01T00:00:00Z"));
        assertThat(credential.toString()).doesNotContain("hunter2");
    }

    @Test
    void tellsThePluginNothingOfTheClusterUnlessItAsks() {
        String script = "case $KUBERNETES_EXEC_INFO in *server*) t=told ;; *) t=untold ;; esac;"
                + " echo '{\"status\": {\"token\": \"'$t'\"}}'";

        assertThat(run(AMPLE, script).token()).isEqualTo("untold");
    }

    @Tag("medium")
    @ParameterizedTest
    @ValueSource(strings = {"", "exec >&-;"})
    void killsAPluginThatHangsAndItsChildren(String closeOutput, @TempDir Path directory) throws IOException {
        Path pid = directory.resolve("pid");

        assertThatThrownBy(() -> run(Duration.ofSeconds(2), closeOutput + "sleep 60 & echo $! > " + pid + "; wait"))
                .hasMessageContainingAll("/bin/sh of provider corp", "did not answer in time");

        long child = Long.parseLong(Files.readString(pid).strip());
        // A killed process that nobody has reaped yet has no command any more.
        await().until(() ->
                ProcessHandle.of(child).flatMap(it -> it.info().command()).isEmpty());
    }

    @Test
    void stopsAPluginThatPrintsWithoutEnd() {
        assertThatThrownBy(() -> run(AMPLE, "yes hunter2"))
                .hasMessageContaining("printed more than any credential takes")
                .hasMessageNotContaining("hunter2");
    }

    private static ExecCredential run(Duration timeout, String script) {
        ObjectNode exec = Json.object().put("command", "/bin/sh");
        exec.putArray("args").add("-c").add(script);
        ObjectNode cluster = Json.object().put("server", "https://127.0.0.1:1");
        return new ExecLogin(exec, cluster, new ExecLogin.Caller.Server("provider corp", timeout)).run();
    }
}
