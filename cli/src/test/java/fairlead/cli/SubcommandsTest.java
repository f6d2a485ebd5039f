package fairlead.cli;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.cli.command.Invocation;
import fairlead.cli.command.jobs.JobsCommand;
import fairlead.cli.command.logs.LogsCommand;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.Model.CommandSpec;

class SubcommandsTest {
    @ParameterizedTest
    @ValueSource(strings = {"jobs", "jobs --help", "jobs logs", "-n logs jobs", "--context=logs --as logs jobs"})
    void onlyTheNamedSubcommandIsRead(String line) {
        assertThat(neededFor(line)).containsExactly(JobsCommand.class);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"--help", "--help jobs", "jbos", "completion", "-n jobs", "-n", "-nteam jobs", "--typo jobs"})
    void anythingElseGetsThemAll(String line) {
        assertThat(neededFor(line)).contains(JobsCommand.class, LogsCommand.class);
    }

    private static List<Class<?>> neededFor(String line) {
        var nowhere = new PrintWriter(Writer.nullWriter());
        var root = new Invocation(Map.of(), Clock.systemUTC(), nowhere, nowhere);
        return Subcommands.neededFor(CommandSpec.forAnnotatedObject(root), line.split(" ", -1));
    }
}
