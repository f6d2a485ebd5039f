package fairlead.cli;

import fairlead.cli.command.CompletionCommand;
import fairlead.cli.command.clusters.ClustersCommand;
import fairlead.cli.command.clusters.CordonCommand;
import fairlead.cli.command.clusters.DiscardCommand;
import fairlead.cli.command.clusters.DrainCommand;
import fairlead.cli.command.clusters.GiveUpCommand;
import fairlead.cli.command.doctor.DoctorCommand;
import fairlead.cli.command.history.HistoryCommand;
import fairlead.cli.command.history.UsageCommand;
import fairlead.cli.command.jobs.ExplainCommand;
import fairlead.cli.command.jobs.JobsCommand;
import fairlead.cli.command.jobs.WaitCommand;
import fairlead.cli.command.logs.LogsCommand;
import fairlead.cli.command.membership.JoinCommand;
import fairlead.cli.command.membership.LeaveCommand;
import fairlead.cli.command.migrate.MigrateCommand;
import fairlead.cli.command.pods.CopyCommand;
import fairlead.cli.command.pods.EventsCommand;
import fairlead.cli.command.pods.ExecCommand;
import fairlead.cli.command.pods.PodsCommand;
import fairlead.cli.command.pods.PortForwardCommand;
import fairlead.cli.command.queues.InitCommand;
import fairlead.cli.command.queues.QueuesCommand;
import fairlead.cli.dashboard.DashboardCommand;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The subcommands. picocli reads each by reflection, which is slow, so it is given only those that a run needs. */
final class Subcommands {
    /** In the order of the help. */
    private static final List<Class<?>> ALL = List.of(
            JobsCommand.class,
            ExplainCommand.class,
            LogsCommand.class,
            PodsCommand.class,
            EventsCommand.class,
            ExecCommand.class,
            CopyCommand.class,
            PortForwardCommand.class,
            WaitCommand.class,
            HistoryCommand.class,
            UsageCommand.class,
            QueuesCommand.class,
            ClustersCommand.class,
            DashboardCommand.class,
            InitCommand.class,
            JoinCommand.class,
            LeaveCommand.class,
            CordonCommand.Cordon.class,
            CordonCommand.Uncordon.class,
            DrainCommand.class,
            GiveUpCommand.class,
            DiscardCommand.class,
            MigrateCommand.class,
            DoctorCommand.class,
            CompletionCommand.class);

    private Subcommands() {}

    /** The subcommand that the arguments name. The help, the completion script and a suggestion for a typo need all. */
    static List<Class<?>> neededFor(CommandSpec root, String... args) {
        return firstWord(root, args)
                .flatMap(name -> ALL.stream()
                        .filter(type -> type.getAnnotation(Command.class).name().equals(name))
                        .findFirst())
                .filter(type -> type != CompletionCommand.class)
                .<List<Class<?>>>map(List::of)
                .orElse(ALL);
    }

    /** The first argument that is neither a global flag with a value, nor that value. */
    private static Optional<String> firstWord(CommandSpec root, String... args) {
        int at = 0;
        while (at < args.length) {
            String[] flagAndValue = args[at].split("=", 2);
            OptionSpec flag = root.optionsMap().get(flagAndValue[0]);
            if (flag == null || flag.arity().max() == 0) {
                return Optional.of(args[at]);
            }
            at += flagAndValue.length == 2 ? 1 : 2;
        }
        return Optional.empty();
    }
}
