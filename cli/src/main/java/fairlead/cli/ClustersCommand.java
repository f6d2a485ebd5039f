package fairlead.cli;

import static fairlead.cli.Terminal.NONE;
import static java.util.Comparator.comparing;

import fairlead.api.Json;
import fairlead.api.worker.WorkerCluster;
import fairlead.api.worker.WorkerClusterStatus;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(name = "clusters", description = "Lists the worker clusters, with their link and free room.")
final class ClustersCommand implements Runnable {
    private static final List<String> HEADER =
            List.of("NAME", "LINK", "READY", "NODES", "FREE-CPU", "FREE-MEMORY", "FREE-GPUS", "MESSAGE");

    private final Invocation invocation;

    ClustersCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public void run() {
        List<List<String>> rows = invocation.hub().list(ApiPath.of(Types.WORKER_CLUSTER)).stream()
                .map(item -> Json.read(item, WorkerCluster.class))
                .sorted(comparing(cluster -> cluster.getMetadata().getName()))
                .map(ClustersCommand::row)
                .toList();
        if (rows.isEmpty()) {
            invocation.err().println("No worker clusters found. Register one with a MultiKueueCluster.");
        } else {
            Terminal.printTable(invocation.out(), HEADER, rows);
        }
    }

    private static List<String> row(WorkerCluster cluster) {
        WorkerClusterStatus status = Objects.requireNonNullElseGet(
                cluster.getStatus(), () -> Json.read(Json.object(), WorkerClusterStatus.class));
        Optional<Condition> ready = status.conditions().stream()
                .filter(condition -> "Ready".equals(condition.getType()))
                .findFirst();
        return List.of(
                cluster.getMetadata().getName(),
                status.link() == null ? NONE : Json.MAPPER.convertValue(status.link(), String.class),
                ready.map(Condition::getStatus).orElse("Unknown"),
                Objects.toString(status.nodes(), NONE),
                status.free().getOrDefault("cpu", NONE),
                status.free().getOrDefault("memory", NONE),
                Objects.toString(status.freeGpus(), NONE),
                ready.filter(condition -> !"True".equals(condition.getStatus()))
                        .map(Condition::getMessage)
                        .orElse(""));
    }
}
