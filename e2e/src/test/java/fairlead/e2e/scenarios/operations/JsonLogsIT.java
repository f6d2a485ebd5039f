package fairlead.e2e.scenarios.operations;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.e2e.fixtures.Launchers;
import fairlead.sandbox.host.CommandResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonLogsIT {
    @ParameterizedTest
    @ValueSource(strings = {"fairlead-manager", "fairlead-agent"})
    void allThatAProgramWritesIsJson(String launcher) {
        CommandResult outcome = Launchers.run(launcher, "--log-format", "json", "--kubeconfig", "no \"such\"\nfile");

        assertThat(outcome.exitCode()).isEqualTo(2);
        assertThat(outcome.err()).hasLineCount(1);
        var record = Json.MAPPER.readTree(outcome.err());
        assertThat(record.path("level").asString()).isEqualTo("error");
        assertThat(record.path("message").asString()).contains("no \"such\"\nfile is not a readable file");
    }

    @Test
    void anUnknownFormatIsRefusedWithTheKnownOnes() {
        CommandResult outcome = Launchers.run("fairlead-agent", "--log-format", "xml");

        assertThat(outcome.exitCode()).isEqualTo(2);
        assertThat(outcome.err()).contains("--log-format", "text", "json");
    }
}
