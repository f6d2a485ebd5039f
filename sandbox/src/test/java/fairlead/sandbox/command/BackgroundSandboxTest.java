package fairlead.sandbox.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.Disk;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("harness")
class BackgroundSandboxTest {
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();

    @TempDir
    Path root;

    @Test
    void downWithNothingUpSaysSo() throws IOException {
        sandbox().down();

        assertThat(output.toString(UTF_8)).isEqualToIgnoringNewLines("No sandbox is up.");
    }

    @Test
    void downDoesNotBelieveAProcessIdLeftByACrash() throws IOException {
        Process stranger = new ProcessBuilder("cat").start();
        try {
            Disk.write(root.resolve(".sandbox/owner.pid"), Long.toString(stranger.pid()));
            Path kubeconfig = Disk.write(root.resolve(".sandbox/hub.kubeconfig"), "");

            sandbox().down();

            assertThat(output.toString(UTF_8)).contains("No sandbox is up.");
            assertThat(stranger.isAlive()).isTrue();
            assertThat(kubeconfig).doesNotExist();
        } finally {
            stranger.destroy();
        }
    }

    @Test
    void upBeforeABuildNamesTheRemedy() {
        assertThatThrownBy(() -> sandbox().up(new Build(root)))
                .hasMessageContainingAll(root.resolve("dist") + " is missing", "make build");
    }

    private BackgroundSandbox sandbox() {
        return new BackgroundSandbox(root.resolve(".sandbox"), new PrintStream(output, true, UTF_8));
    }
}
