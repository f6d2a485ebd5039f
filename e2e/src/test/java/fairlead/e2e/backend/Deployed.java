package fairlead.e2e.backend;

import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import fairlead.sandbox.Fleet;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** The manager or an agent as a Deployment. If the Deployment does not exist, a test that would stop it is skipped. */
public final class Deployed implements Fleet.Component {
    static final String NAMESPACE = Sandbox.NAMESPACE;

    private final Fleet.Cluster cluster;
    private final String name;
    private final Path logs;
    private int replicasKilled;

    Deployed(Fleet.Cluster cluster, String name, Path logs) {
        this.cluster = cluster;
        this.name = name;
        this.logs = logs;
    }

    @Override
    public synchronized void start() {
        if (replicasKilled > 0) {
            scale(replicasKilled);
            replicasKilled = 0;
        }
    }

    @Override
    public void awaitReady() {
        Wait.until(
                "%s on %s to be ready".formatted(name, cluster.name()),
                () -> {
                    Deployment found = deployment();
                    return found == null
                            || Objects.equals(
                                    found.getStatus().getReadyReplicas(),
                                    found.getSpec().getReplicas());
                },
                () -> cluster.tryKubectl("get", "pods", "--namespace=" + NAMESPACE)
                        .out());
    }

    /** The API cannot kill a pod outright, so the pods get a second or two to end. */
    @Override
    public synchronized void kill() {
        Deployment found = deployment();
        assumeTrue(found != null, "%s does not run as a Deployment on %s".formatted(name, cluster.name()));
        replicasKilled = Math.max(replicasKilled, found.getSpec().getReplicas());
        saveLogs();
        scale(0);
        Wait.until(
                "the pods of %s on %s to end".formatted(name, cluster.name()),
                () -> {
                    List<Pod> pods = pods();
                    pods.forEach(pod ->
                            cluster.client().resource(pod).withGracePeriod(1).delete());
                    return pods.isEmpty();
                },
                () -> "See " + logs);
    }

    @Override
    public void pause() {
        abort("Kubernetes cannot pause a pod");
    }

    public List<Pod> pods() {
        return cluster.client()
                .pods()
                .inNamespace(NAMESPACE)
                .withLabel("app.kubernetes.io/name", name)
                .list()
                .getItems();
    }

    void saveLogs() {
        for (Pod pod : pods()) {
            String podName = pod.getMetadata().getName();
            for (String previous : List.of("false", "true")) {
                String log = cluster.tryKubectl("logs", podName, "--namespace=" + NAMESPACE, "--previous=" + previous)
                        .out();
                if (!log.isEmpty()) {
                    String suffix = previous.equals("true") ? "-previous" : "";
                    Disk.write(logs.resolve("%s-%s%s.log".formatted(cluster.name(), podName, suffix)), log);
                }
            }
        }
    }

    private void scale(int replicas) {
        cluster.kubectl("scale", "deployment", name, "--namespace=" + NAMESPACE, "--replicas=" + replicas);
    }

    private Deployment deployment() {
        return cluster.client()
                .apps()
                .deployments()
                .inNamespace(NAMESPACE)
                .withName(name)
                .get();
    }
}
