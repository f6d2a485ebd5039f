package fairlead.cli.command.queues;

import static fairlead.cli.command.ListOptions.cell;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.resources.Quantities;
import fairlead.api.resources.Resources;
import fairlead.cli.client.CommandException;
import fairlead.cli.command.ListOptions;
import fairlead.cli.command.ListOptions.Column;
import fairlead.cli.command.Subcommand;
import fairlead.cli.output.Terminal;
import fairlead.runtime.kube.ApiPath;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

@Command(name = "queues", description = "Lists the queues that jobs can name, with their use of quota.")
public final class QueuesCommand extends Subcommand implements Runnable {
    @Option(
            names = {"-A", "--all-namespaces"},
            description = "Look in every namespace.")
    private boolean allNamespaces;

    @Option(
            names = {"-c", "--cluster-queues"},
            description = "List the ClusterQueues behind them instead, with what each borrows.")
    private boolean clusterQueues;

    @Mixin
    private final ListOptions options = new ListOptions();

    @Override
    public void run() {
        String namespace = allNamespaces || clusterQueues ? "" : invocation.namespace();
        ApiPath queues = ApiPath.of(clusterQueues ? HubTypes.CLUSTER_QUEUE : HubTypes.LOCAL_QUEUE);
        options.printObjects(
                invocation,
                hub().list(queues.in(namespace).labelled(options.selector)),
                clusterQueues ? clusterQueueColumns() : localQueueColumns(quotas()),
                namespace.isEmpty()
                        ? "No queues found. Make one with \"fairlead init\"."
                        : "No queues found in namespace %s. Add -A, or make one with \"fairlead init\"."
                                .formatted(namespace));
    }

    /** The quota of each ClusterQueue, or nothing for a user who may not list ClusterQueues. */
    private Map<String, Resources> quotas() {
        return CommandException.unless(
                        CommandException::isForbidden, () -> hub().list(ApiPath.of(HubTypes.CLUSTER_QUEUE)))
                .orElse(List.of())
                .stream()
                .collect(toMap(queue -> ObjectKey.of(queue).name(), QueuesCommand::quota));
    }

    private static List<Column<JsonNode>> localQueueColumns(Map<String, Resources> quotas) {
        return List.of(
                Column.of("NAMESPACE", queue -> cell(queue, "/metadata/namespace")),
                Column.of("NAME", queue -> cell(queue, "/metadata/name")),
                Column.of("CLUSTER-QUEUE", queue -> cell(queue, "/spec/clusterQueue")),
                Column.of("ACTIVE", queue -> Terminal.status(queue, "Active")),
                Column.of("WAITING", queue -> cell(queue, "/status/pendingWorkloads")),
                Column.of("ADMITTED", queue -> cell(queue, "/status/admittedWorkloads")),
                Column.of(
                        "USED/QUOTA",
                        queue -> use(
                                reserved(queue, "total"),
                                quotas.getOrDefault(cell(queue, "/spec/clusterQueue"), Resources.NONE))),
                Column.wide("STOP-POLICY", queue -> cell(queue, "/spec/stopPolicy")),
                Column.of("MESSAGE", QueuesCommand::whyInactive));
    }

    private static List<Column<JsonNode>> clusterQueueColumns() {
        return List.of(
                Column.of("NAME", queue -> cell(queue, "/metadata/name")),
                Column.of("COHORT", queue -> cell(queue, "/spec/cohortName")),
                Column.of("ACTIVE", queue -> Terminal.status(queue, "Active")),
                Column.of("WAITING", queue -> cell(queue, "/status/pendingWorkloads")),
                Column.of("ADMITTED", queue -> cell(queue, "/status/admittedWorkloads")),
                Column.of("USED/QUOTA", queue -> use(reserved(queue, "total"), quota(queue))),
                Column.of("BORROWED", queue -> use(reserved(queue, "borrowed"), Resources.NONE)),
                Column.wide("STRATEGY", queue -> cell(queue, "/spec/queueingStrategy")),
                Column.wide("STOP-POLICY", queue -> cell(queue, "/spec/stopPolicy")),
                Column.of("MESSAGE", QueuesCommand::whyInactive));
    }

    private static Resources quota(JsonNode clusterQueue) {
        return sum(
                clusterQueue
                        .at("/spec/resourceGroups")
                        .valueStream()
                        .flatMap(group -> group.path("flavors").valueStream()),
                "nominalQuota");
    }

    private static Resources reserved(JsonNode queue, String field) {
        return sum(queue.at("/status/flavorsReservation").valueStream(), field);
    }

    private static Resources sum(Stream<JsonNode> flavors, String field) {
        return flavors.flatMap(flavor -> flavor.path("resources").valueStream())
                // The schema lets a negative quota in; the queue's message then says so.
                .filter(resource -> resource.hasNonNull(field)
                        && !Json.text(resource.path(field)).startsWith("-"))
                .map(resource ->
                        Resources.parse(Map.of(Json.text(resource.path("name")), Json.text(resource.path(field)))))
                .reduce(Resources.NONE, Resources::plus);
    }

    private static String use(Resources used, Resources quota) {
        return Terminal.orNone(new TreeSet<>(used.max(quota).names())
                .stream()
                        .map(name -> name + "=" + Quantities.round(name, used.get(name))
                                + (quota.equals(Resources.NONE) ? "" : "/" + Quantities.round(name, quota.get(name))))
                        .collect(joining(",")));
    }

    private static String whyInactive(JsonNode queue) {
        Conditions conditions = Conditions.of(queue.path("status"));
        return conditions.isTrue("Active") ? "" : conditions.message("Active");
    }
}
