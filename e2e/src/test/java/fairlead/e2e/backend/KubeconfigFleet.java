package fairlead.e2e.backend;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.manager.core.workers.Worker;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.host.CommandResult;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.SandboxException;
import fairlead.sandbox.host.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import tools.jackson.databind.JsonNode;

/** A hub and the workers worker1 and worker2, reached through a kubeconfig file each. */
public sealed class KubeconfigFleet implements Fleet, AutoCloseable permits ChartFleet {
    static final List<String> NAMES = List.of("hub", "worker1", "worker2");

    private final Workspace workspace;
    private final List<KubeconfigCluster> clusters;
    private final Deployed manager;

    KubeconfigFleet(Workspace workspace, Path directory) {
        this.workspace = workspace;
        clusters = NAMES.stream()
                .map(name -> new KubeconfigCluster(workspace, directory, name))
                .toList();
        manager = new Deployed(clusters.get(0), "fairlead-manager", workspace.logs());
    }

    /** An existing fleet that has Fairlead installed. Closing it removes nothing. */
    static KubeconfigFleet given(Workspace workspace, Path directory) {
        var fleet = new KubeconfigFleet(workspace, directory);
        for (KubeconfigCluster worker : fleet.workerClusters()) {
            CommandResult known =
                    fleet.hub().tryKubectl("get", "workercluster", worker.name(), "--request-timeout=20s");
            if (known.exitCode() != 0) {
                throw new SandboxException("The hub of %s shows no worker %s: %s%nInstall Fairlead and join it first."
                        .formatted(directory, worker.name(), known.err().strip()));
            }
        }
        fleet.restore();
        return fleet;
    }

    @Override
    public KubeconfigCluster hub() {
        return clusters.get(0);
    }

    @Override
    public List<Worker> workers() {
        return List.copyOf(workerClusters());
    }

    @Override
    public Deployed manager() {
        return manager;
    }

    /** Starts what a test has stopped, and waits until the hub shows every worker Ready. */
    public void restore() {
        manager.start();
        workerClusters().forEach(worker -> worker.agent().start());
        manager.awaitReady();
        for (KubeconfigCluster worker : workerClusters()) {
            Wait.until(
                    "WorkerCluster %s to be Ready".formatted(worker.name()),
                    () -> isInOrder(status(worker)),
                    () -> "Its status is %s. See %s.".formatted(status(worker), workspace.logs()));
            worker.agent().awaitReady();
        }
    }

    @Override
    public void close() {
        try (workspace) {
            try {
                saveLogs();
            } catch (RuntimeException e) {
                System.err.println("Not all logs could be saved: " + e.getMessage());
            }
            clusters.forEach(KubeconfigCluster::close);
            removeClusters();
        }
    }

    List<KubeconfigCluster> workerClusters() {
        return clusters.subList(1, clusters.size());
    }

    boolean isInOrder(JsonNode workerStatus) {
        return Conditions.of(workerStatus).isTrue("Ready");
    }

    void removeClusters() {}

    void saveLogs() {
        manager.saveLogs();
        workerClusters().forEach(worker -> worker.agent().saveLogs());
        for (KubeconfigCluster cluster : clusters) {
            Disk.write(
                    workspace.logs().resolve(cluster.name() + "-objects.txt"),
                    cluster.tryKubectl("get", "nodes,pods,events", "--all-namespaces", "--output=wide")
                            .out());
        }
    }

    private JsonNode status(Worker worker) {
        String found = hub().client().raw("/apis/fairlead.dev/v1alpha1/workerclusters/" + worker.name());
        return Json.MAPPER.readTree(Objects.requireNonNullElse(found, "{}")).path("status");
    }
}
