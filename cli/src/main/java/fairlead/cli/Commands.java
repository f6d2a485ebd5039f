package fairlead.cli;

import java.util.ArrayList;
import java.util.List;

/** The subcommands, in the order in which the help lists them. */
final class Commands {
    private Commands() {}

    static List<Object> all(Invocation invocation) {
        List<Object> commands = new ArrayList<>();
        commands.add(new JobsCommand(invocation));
        commands.add(new ClustersCommand(invocation));
        return commands;
    }
}
