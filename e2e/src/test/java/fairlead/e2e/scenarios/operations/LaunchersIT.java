package fairlead.e2e.scenarios.operations;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.e2e.fixtures.Launchers;
import fairlead.e2e.harness.OwnClusters;
import fairlead.sandbox.host.CommandResult;
import fairlead.sandbox.host.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the launchers refuse before they reach any cluster. */
@OwnClusters
@Tag("slow")
class LaunchersIT {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            fairlead-manager | --webhok-url https://127.0.0.1:1  | Possible solutions: --webhook-listen, --webhook-url
            fairlead-manager | --agent-listen nowhere            | "nowhere" is not an address. Use HOST:PORT
            fairlead-manager | --agent-url http://127.0.0.1:1    | --agent-url "http://127.0.0.1:1" is not usable. Give wss://HOST
            fairlead-manager | --kubeconfig no-such-file         | --kubeconfig no-such-file is not a readable file
            fairlead-agent   | --health-listen 127.0.0.1:99999   | a port from 1 to 65535
            fairlead-agent   | --lease-duration 1s               | Use 3s or more
            """)
    void aBadFlagIsRefusedWithARemedy(String launcher, String flags, String message) {
        CommandResult outcome = Launchers.run(launcher, flags.split(" ", -1));

        assertThat(outcome.exitCode()).isEqualTo(2);
        assertThat(outcome.err()).contains(message).doesNotContain("Exception");
    }

    @Test
    void aBadConfigurationKeyIsNamed(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("config.yaml"), """
                apiVersion: config.kueue.x-k8s.io/v1beta2
                kind: Configuration
                multiKueue: {orign: hub}
                """);

        CommandResult outcome = Launchers.run("fairlead-manager", "--config", file.toString());

        assertThat(outcome.exitCode()).isEqualTo(2);
        assertThat(outcome.err()).contains(file.toString(), "multiKueue.orign", "origin");
    }

    @Test
    void aKubeconfigThatSelectsNoClusterIsRefused(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("empty"), "apiVersion: v1\nkind: Config\n");

        CommandResult outcome = Launchers.run(
                "fairlead-agent", "--kubeconfig", file.toString(), "--health-listen", Ports.freeAddress());

        assertThat(outcome.exitCode()).isEqualTo(2);
        assertThat(outcome.err()).contains("selects no cluster");
    }
}
