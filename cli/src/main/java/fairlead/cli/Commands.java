package fairlead.cli;

import fairlead.cli.command.CompletionCommand;
import fairlead.cli.command.Invocation;
import fairlead.cli.command.clusters.ClustersCommand;
import fairlead.cli.command.clusters.CordonCommand;
import fairlead.cli.command.clusters.DiscardCommand;
import fairlead.cli.command.clusters.DrainCommand;
import fairlead.cli.command.clusters.GiveUpCommand;
import fairlead.cli.command.doctor.DoctorCommand;
import fairlead.cli.command.jobs.ExplainCommand;
import fairlead.cli.command.jobs.JobsCommand;
import fairlead.cli.command.logs.LogsCommand;
import fairlead.cli.command.membership.JoinCommand;
import fairlead.cli.command.membership.LeaveCommand;
import fairlead.cli.command.queues.InitCommand;
import fairlead.cli.command.queues.QueuesCommand;
import fairlead.cli.dashboard.DashboardCommand;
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
        commands.add(new CordonCommand.Cordon(invocation));
        commands.add(new CordonCommand.Uncordon(invocation));
        commands.add(new DrainCommand(invocation));
        commands.add(new GiveUpCommand(invocation));
        commands.add(new DiscardCommand(invocation));
        commands.add(new DoctorCommand(invocation));
        commands.add(new CompletionCommand(invocation));
        return commands;
    }
}
