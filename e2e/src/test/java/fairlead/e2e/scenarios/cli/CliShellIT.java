package fairlead.e2e.scenarios.cli;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.e2e.fixtures.Scenario;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.Host;
import fairlead.sandbox.host.Processes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** How the CLI fits into a shell, and into kubectl. */
@Tag("slow")
class CliShellIT extends Scenario {
    private static final String BIN = "PATH=\"$0:$PATH\"; ";

    @Test
    void bashCompletesCommandsAndFlags() {
        String completed = bash("""
                source <(fairlead completion bash)
                try() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMP_LINE="$*"; _complete_fairlead; echo "${COMPREPLY[@]}"; }
                try fairlead unc
                try fairlead join --dial
                """);

        assertThat(completed.lines()).containsExactly("uncordon", "--dial-in");
    }

    @Test
    void kubectlFindsItAsAPlugin() {
        String kubectl = fleet.hub().tryKubectl("version", "--client").command().replaceFirst(" --kubeconfig=.*", "");

        String listed = bash(
                "\"$1\" fairlead clusters worker1 --request-timeout 50s --kubeconfig \"$2\"",
                kubectl,
                fleet.hub().kubeconfig().toString());

        assertThat(listed).startsWith("NAME").contains("\nworker1 ");
    }

    private static String bash(String script, String... arguments) {
        var command = new ArrayList<>(List.of(
                "bash", "-c", BIN + script, Build.current().file("dist/bin").toString()));
        command.addAll(List.of(arguments));
        try (var processes = new Processes(Host.current())) {
            return processes.run(Duration.ofMinutes(1), command).orThrow();
        }
    }
}
