package fairlead.cli.command.clusters;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.ExitCode;
import fairlead.cli.command.Subcommand;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Closes clusters to new jobs, or opens them again. */
public abstract class CordonCommand extends Subcommand implements Runnable {
    @Parameters(paramLabel = "CLUSTER", description = "The clusters' names.")
    private List<String> names = new ArrayList<>();

    @Option(
            names = {"-l", "--selector"},
            paramLabel = "LABELS",
            description = "The clusters with these labels, instead of names.")
    private String selector = "";

    private final ObjectNode spec;
    private final String done;

    private CordonCommand(ObjectNode spec, String done) {
        this.spec = spec;
        this.done = done;
    }

    @Override
    public void run() {
        refuseIf(names.isEmpty() && selector.isBlank(), "no cluster is named. Give a name, or -l.");
        var workers = invocation.workers();
        List<JsonNode> clusters = workers.select(names, selector);
        if (clusters.isEmpty()) {
            throw new CommandException(
                    ExitCode.NOT_FOUND, "no cluster has those labels. See \"fairlead clusters -o wide\".");
        }
        for (JsonNode cluster : clusters) {
            String name = ObjectKey.of(cluster).name();
            boolean same = workers.edit(name, spec).path("spec").equals(cluster.path("spec"));
            invocation.say("workercluster/%s %s%s".formatted(name, same ? "already " : "", done));
        }
    }

    @Command(name = "cordon", description = "Keeps new jobs off clusters. Those that run there go on.")
    public static final class Cordon extends CordonCommand {
        public Cordon() {
            super(Json.object().put("cordon", true), "cordoned");
        }
    }

    @Command(
            name = "uncordon",
            description = "Lets clusters take jobs again, after a cordon, a drain or being given up.")
    public static final class Uncordon extends CordonCommand {
        public Uncordon() {
            super(Json.object().put("cordon", false).put("givenUp", false).putNull("drainDeadline"), "uncordoned");
        }
    }
}
