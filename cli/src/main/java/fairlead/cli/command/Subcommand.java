package fairlead.cli.command;

import fairlead.cli.client.ClusterClient;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.ExitCode;
import picocli.CommandLine.ParentCommand;

/** A subcommand of fairlead. picocli sets its {@link Invocation} when the subcommand is registered. */
public abstract class Subcommand {
    @ParentCommand
    @SuppressWarnings("NullAway.Init")
    protected Invocation invocation;

    protected ClusterClient hub() {
        return invocation.hub();
    }

    protected static void refuseIf(boolean wrong, String message) {
        if (wrong) {
            throw new CommandException(ExitCode.USAGE, message);
        }
    }
}
