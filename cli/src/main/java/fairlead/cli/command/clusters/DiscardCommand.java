package fairlead.cli.command.clusters;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.worker.DiscardOrder;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.ExitCode;
import fairlead.cli.client.Poll;
import fairlead.cli.client.WorkerClusters;
import fairlead.cli.command.Subcommand;
import fairlead.cli.limits.CliLimits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Command(
        name = "discard",
        description = "Deletes copies on a cluster that no Workload accounts for, with their pods and results.")
public final class DiscardCommand extends Subcommand implements Runnable {
    @Parameters(index = "0", paramLabel = "CLUSTER", description = "The cluster's name.")
    private String name = "";

    @Parameters(index = "1..*", paramLabel = "NAMESPACE/NAME", description = "The copies to delete.")
    private List<String> jobs = new ArrayList<>();

    @Option(names = "--finished", description = "All unknown copies that have ended.")
    private boolean finished;

    @Option(names = "--all", description = "All unknown copies, also those that run.")
    private boolean all;

    @Option(names = "--timeout", paramLabel = "TIME", description = "How long to wait for them to go. Default: 1m.")
    private Duration timeout = CliLimits.MANAGER_WAIT;

    @Override
    public void run() {
        DiscardOrder order = order();
        var workers = invocation.workers();
        JsonNode cluster = workers.get(name);
        if (!Conditions.of(cluster.path("status")).isTrue("UnknownCopies")) {
            throw new CommandException(ExitCode.NOT_FOUND, "cluster %s has no unknown copies.".formatted(name));
        }
        ObjectNode patch = Json.object();
        patch.withObject("/metadata/annotations").put(Names.DISCARD_ANNOTATION, order.toAnnotation(Meta.of(cluster)));
        hub().mergePatch(WorkerClusters.path(name), patch);
        if (!Poll.until(
                timeout, () -> !Meta.of(workers.get(name)).annotations().containsKey(Names.DISCARD_ANNOTATION))) {
            throw new CommandException(
                    ExitCode.TIMED_OUT,
                    "the copies on %s have not gone yet. The order stands until they have, or until you remove the annotation %s from the WorkerCluster."
                            .formatted(name, Names.DISCARD_ANNOTATION));
        }
        invocation.say("workercluster/%s has no such unknown copies any more".formatted(name));
    }

    private DiscardOrder order() {
        for (String job : jobs) {
            refuseIf(
                    !job.matches("[-a-z0-9]+/[-a-z0-9.]+"),
                    "\"%s\" names no copy. Write it as NAMESPACE/NAME.".formatted(job));
        }
        List<String> targets = new ArrayList<>(jobs);
        if (finished) {
            targets.add(DiscardOrder.FINISHED);
        }
        if (all) {
            targets.add(DiscardOrder.ALL);
        }
        refuseIf(targets.isEmpty(), "no copy is named. Give NAMESPACE/NAME, --finished or --all.");
        return new DiscardOrder(targets);
    }
}
