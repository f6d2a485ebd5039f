package fairlead.cli.command.clusters;

import static fairlead.cli.command.ListOptions.cell;
import static java.util.stream.Collectors.joining;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Conditions;
import fairlead.cli.client.WorkerClusters;
import fairlead.cli.command.ListOptions;
import fairlead.cli.command.ListOptions.Column;
import fairlead.cli.command.Subcommand;
import fairlead.cli.output.Terminal;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(name = "clusters", description = "Lists the worker clusters, with their link and free room.")
public final class ClustersCommand extends Subcommand implements Runnable {
    @Parameters(paramLabel = "NAME", description = "Only these clusters.")
    private List<String> names = new ArrayList<>();

    @Mixin
    private final ListOptions options = new ListOptions();

    @Override
    public void run() {
        options.printObjects(
                invocation,
                invocation.workers().select(names, options.selector),
                columns(),
                options.selector.isEmpty()
                        ? "No worker clusters found. Add one with \"fairlead join\"."
                        : "No worker cluster has those labels.");
    }

    private static List<Column<JsonNode>> columns() {
        return List.of(
                Column.of("NAME", cluster -> cell(cluster, "/metadata/name")),
                Column.of("LINK", cluster -> cell(cluster, "/status/link")),
                Column.of("READY", cluster -> Terminal.status(cluster, "Ready")),
                Column.of("NODES", cluster -> cell(cluster, "/status/nodes")),
                Column.of("FREE-CPU", cluster -> cell(cluster, "/status/free/cpu")),
                Column.of("FREE-MEMORY", cluster -> cell(cluster, "/status/free/memory")),
                Column.of("FREE-GPUS", cluster -> cell(cluster, "/status/freeGpus")),
                Column.wide("COST", cluster -> cell(cluster, "/spec/cost")),
                Column.wide("VERSION", cluster -> cell(cluster, "/status/kubernetesVersion")),
                Column.wide("CAPACITY", cluster -> pairs(cluster.at("/status/capacity"))),
                Column.wide("LABELS", cluster -> pairs(cluster.at("/metadata/labels"))),
                Column.of("MESSAGE", ClustersCommand::whyClosed));
    }

    private static String pairs(JsonNode map) {
        return Terminal.orNone(Json.strings(map).entrySet().stream()
                .filter(entry -> !entry.getKey().startsWith(Names.PREFIX))
                .map(entry -> entry.getKey() + "=" + entry.getValue())
                .collect(joining(",")));
    }

    private static String whyClosed(JsonNode cluster) {
        Conditions conditions = Conditions.of(cluster.path("status"));
        String fault = conditions.isTrue("Ready") ? "" : conditions.message("Ready");
        return (WorkerClusters.whyUnschedulable(cluster) + " " + fault).strip();
    }
}
