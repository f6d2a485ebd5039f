package fairlead.cli.command;

import picocli.CommandLine.ParentCommand;

/** A subcommand of fairlead. picocli sets its {@link Invocation} when the subcommand is registered. */
public abstract class Subcommand {
    @ParentCommand
    @SuppressWarnings("NullAway.Init")
    protected Invocation invocation;
}
