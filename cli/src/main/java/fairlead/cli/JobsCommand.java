package fairlead.cli;

import static fairlead.cli.Terminal.NONE;
import static java.util.Comparator.comparing;

import fairlead.api.Json;
import fairlead.api.kueue.Workload;
import fairlead.api.kueue.WorkloadSpec;
import fairlead.api.kueue.WorkloadStatus;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "jobs", description = "Lists the queued jobs: where each runs, or why it waits.")
final class JobsCommand implements Runnable {
    private static final List<String> HEADER =
            List.of("NAMESPACE", "NAME", "KIND", "QUEUE", "STATE", "CLUSTER", "AGE", "MESSAGE");
    private static final String WAITING = "Waiting";

    @Option(
            names = {"-A", "--all-namespaces"},
            description = "Look in every namespace.")
    private boolean allNamespaces;

    private final Invocation invocation;

    JobsCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public void run() {
        List<List<String>> rows =
                invocation
                        .hub()
                        .list(ApiPath.of(Types.WORKLOAD).in(allNamespaces ? "" : invocation.namespace()))
                        .stream()
                        .map(item -> Json.read(item, Workload.class))
                        .map(this::row)
                        .sorted(comparing((List<String> row) -> row.get(0)).thenComparing(row -> row.get(1)))
                        .toList();
        if (!rows.isEmpty()) {
            Terminal.printTable(invocation.out(), HEADER, rows);
        } else if (allNamespaces) {
            invocation.err().println("No jobs found.");
        } else {
            invocation
                    .err()
                    .println("No jobs found in namespace %s. Add -A to look in all of them."
                            .formatted(invocation.namespace()));
        }
    }

    private List<String> row(Workload workload) {
        ObjectMeta metadata = workload.getMetadata();
        WorkloadStatus status = Objects.requireNonNullElseGet(
                workload.getStatus(), () -> Json.read(Json.object(), WorkloadStatus.class));
        Optional<OwnerReference> job = metadata.getOwnerReferences().stream()
                .filter(owner -> Objects.requireNonNullElse(owner.getController(), false))
                .findFirst();
        String state = state(status);
        return List.of(
                metadata.getNamespace(),
                job.map(OwnerReference::getName).orElse(metadata.getName()),
                job.map(OwnerReference::getKind).orElse(workload.getKind()),
                Optional.ofNullable(workload.getSpec())
                        .map(WorkloadSpec::queueName)
                        .orElse(NONE),
                state,
                Objects.toString(status.clusterName(), NONE),
                Terminal.age(Duration.between(
                        Instant.parse(metadata.getCreationTimestamp()),
                        invocation.clock().instant())),
                condition(status, "QuotaReserved", "False")
                        .or(() -> condition(status, "Admitted", "False"))
                        .filter(unreserved -> state.equals(WAITING))
                        .map(Condition::getMessage)
                        .orElse(""));
    }

    private static String state(WorkloadStatus status) {
        Optional<Condition> finished = condition(status, "Finished", "True");
        if (finished.isPresent()) {
            return "Succeeded".equals(finished.get().getReason()) ? "Succeeded" : "Failed";
        }
        // Evicted stays true while the job waits again; the admission goes once its pods have.
        if (status.admission() != null && condition(status, "Evicted", "True").isPresent()) {
            return "Stopping";
        }
        return condition(status, "Admitted", "True").isPresent() ? "Running" : WAITING;
    }

    private static Optional<Condition> condition(WorkloadStatus status, String type, String value) {
        return status.conditions().stream()
                .filter(condition -> type.equals(condition.getType()) && value.equals(condition.getStatus()))
                .findFirst();
    }
}
