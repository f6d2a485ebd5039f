package fairlead.cli;

import fairlead.cli.dashboard.DashboardCommand;
import fairlead.cli.doctor.DoctorCommand;
import fairlead.cli.fleet.CordonCommand;
import fairlead.cli.fleet.DiscardCommand;
import fairlead.cli.fleet.DrainCommand;
import fairlead.cli.fleet.GiveUpCommand;
import fairlead.cli.fleet.InitCommand;
import fairlead.cli.fleet.JoinCommand;
import fairlead.cli.fleet.LeaveCommand;
import fairlead.cli.logs.LogsCommand;
import java.util.ArrayList;
import java.util.List;

/** The subcommands, in the order in which the help lists them. */
final class Commands {
    private Commands() {}

    static List<Object> all(Invocation invocation) {
        List<Object> commands = new ArrayList<>();
        commands.add(new JobsCommand(invocation));
        commands.add(new ExplainCommand(invocation));
        commands.add(new LogsCommand(invocation));
        commands.add(new QueuesCommand(invocation));
        commands.add(new ClustersCommand(invocation));
        commands.add(new DashboardCommand(invocation));
        commands.add(new InitCommand(invocation));
        commands.add(new JoinCommand(invocation));
        commands.add(new LeaveCommand(invocation));
        commands.add(new CordonCommand.Close(invocation));
        commands.add(new CordonCommand.Open(invocation));
        commands.add(new DrainCommand(invocation));
        commands.add(new GiveUpCommand(invocation));
        commands.add(new DiscardCommand(invocation));
        commands.add(new DoctorCommand(invocation));
        commands.add(new CompletionCommand(invocation));
        return commands;
    }
}
