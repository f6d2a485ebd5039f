package fairlead.sandbox.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("harness")
class ProcessesTest {
    @AutoClose
    final Processes processes = new Processes(Host.current());

    @TempDir
    Path logs;

    @Test
    void aServerThatEndsFailsTheWaitWithItsLog() {
        ServerProcess server = start("sh", "-c", "echo the port is taken >&2; exit 3");

        assertThatThrownBy(() -> server.await("the impossible", () -> false))
                .hasMessageContainingAll("server ended with code 3", "server.log", "the port is taken");
    }

    @Test
    void aRestartAddsToTheLog() {
        start("echo", "first").process().onExit().join();
        start("echo", "second").process().onExit().join();

        assertThat(logs.resolve("server.log")).hasContent("first\nsecond");
    }

    @Test
    void aCommandThatHangsIsEnded() {
        assertThatThrownBy(() -> processes.run(Duration.ofSeconds(1), List.of("sleep", "600")))
                .hasMessageContaining("`sleep 600` did not end within 1 s");

        await().until(() -> ProcessHandle.current()
                .children()
                .noneMatch(child -> child.info().commandLine().orElse("").endsWith("sleep 600")));
    }

    @Test
    void aCommandHasNoKubeconfigToFallBackOn() {
        CommandResult outcome = processes.run(Duration.ofSeconds(30), List.of("sh", "-c", "echo $KUBECONFIG"));

        assertThat(outcome.orThrow()).isEqualTo("/dev/null\n");
    }

    @Test
    void closingEndsEvenAPausedServerAndRefusesNewOnes() {
        ServerProcess server = start("sleep", "600");
        processes.signal(server, "STOP");

        processes.close();

        assertThat(server.process().isAlive()).isFalse();
        assertThat(processes.scratch()).doesNotExist();
        assertThatThrownBy(() -> start("sleep", "600")).hasMessage("The sandbox has been stopped.");
    }

    private ServerProcess start(String... command) {
        return processes.start("server", logs, List.of(command), Map.of());
    }
}
