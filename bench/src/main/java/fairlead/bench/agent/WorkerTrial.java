package fairlead.bench.agent;

import fairlead.api.Json;
import fairlead.api.resources.Resources;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.fleet.SandboxWorker;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** One agent on a worker of one size: started, left alone, and then kept busy. */
final class WorkerTrial {
    static final String WORKER = "worker1";
    static final String A_JOB = "job-1";
    static final int JOBS = 100;
    /** Half a minute of heartbeats. */
    private static final int IDLE_MESSAGES = 6;

    record Size(int nodes, int pods, int starts, int targetMebibytes) {}

    private final ControlPlane hub;
    private final SandboxWorker worker;
    private final AgentProbe probe;
    private final Size size;
    private final Report report;

    WorkerTrial(Sandbox sandbox, AgentProbe probe, Size size, Report report) {
        this.hub = sandbox.hub();
        this.worker = sandbox.worker(WORKER);
        this.probe = probe;
        this.size = size;
        this.report = report;
    }

    void run(Build build) throws IOException, InterruptedException {
        Population population = populate();
        report.heading("The agent on %d nodes of %d bytes and %d pods of %d bytes, as JSON"
                .formatted(size.nodes(), population.nodeBytes(), size.pods(), population.podBytes()));
        start();
        idle(population);

        changeEveryPod(population);
        dispatchJobs(build);
        report.row(
                "Resident after every pod has changed, and %d jobs".formatted(JOBS), probe.residentMebibytes(), "MiB");
        report.atMost("Resident at its peak", probe.peakMebibytes(), size.targetMebibytes(), "MiB");
    }

    private Population populate() throws InterruptedException {
        // Removing the kubeconfig keeps the manager from taking the worker over between two starts of its agent.
        hub.kubectl("delete", "secret", WORKER + "-secret", "--namespace=" + Sandbox.NAMESPACE);
        worker.agent().stop().join();
        worker.kubelet().close();
        worker.controlPlane().stopControllersAndScheduler();
        Population population = new Population(worker.controlPlane(), size.nodes());
        population.writeNodes();
        population.writePods(size.pods());
        return population;
    }

    private void start() {
        List<Duration> starts = new ArrayList<>(List.of(probe.timeStart()));
        while (starts.size() < size.starts()) {
            starts.add(probe.timeStart());
        }
        report.times("From launch to ready", starts);
        report.times("Processor time until then", List.of(probe.processorTime()));
        awaitOnHub(size.pods());
    }

    private void idle(Population population) throws IOException, InterruptedException {
        Map<String, Long> before = probe.sent();
        population.writeNodes();
        Wait.until(
                "the agent's heartbeats", () -> total(sentSince(before)) >= IDLE_MESSAGES, () -> "See " + probe.log());
        report.row(
                "Sent to the hub while only nodes' heartbeats change",
                sentSince(before).toString());
        report.row("Resident when idle", probe.residentMebibytes(), "MiB");
    }

    private void changeEveryPod(Population population) throws IOException, InterruptedException {
        Map<String, Long> before = probe.sent();
        long start = System.nanoTime();
        population.writePods(size.pods() + 1);
        // The new pod is written last, so the hub shows it only once the agent has seen every change.
        awaitOnHub(size.pods() + 1);
        report.times(
                "From changing every pod until the hub shows it", List.of(Duration.ofNanos(System.nanoTime() - start)));
        // A worker that has been out of reach, for whatever cause, comes back with an inventory.
        report.atMost("Out of reach meanwhile", sentSince(before).getOrDefault("Inventory", 0L), 0, "times");
    }

    private void dispatchJobs(Build build) {
        hub.apply(Disk.read(build.file("examples/queues.yaml")));
        hub.apply(IntStream.rangeClosed(1, JOBS).mapToObj(WorkerTrial::job).collect(Collectors.joining("---\n")));
        Wait.until(
                "%d copies on the worker".formatted(JOBS),
                () -> worker.client().batch().v1().jobs().list().getItems().size() == JOBS,
                () -> hub.kubectl("get", "clusterqueues,workloads", "--output=wide"));
    }

    /** A figure counts only if the agent has really accounted for every node and pod. */
    private void awaitOnHub(int pods) {
        int free = size.nodes() * Population.PODS_PER_NODE - pods;
        Wait.until(
                "the hub to show %d nodes with room for %d pods".formatted(size.nodes(), free),
                Duration.ofMinutes(10),
                () -> {
                    JsonNode status = status();
                    return status.path("nodes").asInt(0) == size.nodes()
                            && Resources.parse(status.path("free")).get(Resources.PODS) == free;
                },
                () -> "It shows " + status());
    }

    private JsonNode status() {
        return Json.MAPPER
                .readTree(hub.client().raw("/apis/fairlead.dev/v1alpha1/workerclusters/" + WORKER))
                .path("status");
    }

    private Map<String, Long> sentSince(Map<String, Long> before) throws IOException, InterruptedException {
        Map<String, Long> since = new TreeMap<>(probe.sent());
        since.replaceAll((type, count) -> count - before.getOrDefault(type, 0L));
        since.values().removeIf(count -> count == 0);
        return since;
    }

    private static long total(Map<String, Long> counts) {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    private static String job(int number) {
        return """
                apiVersion: batch/v1
                kind: Job
                metadata: {name: job-%d, labels: {kueue.x-k8s.io/queue-name: batch}}
                spec:
                  template:
                    spec:
                      restartPolicy: Never
                      containers: [{name: main, image: busybox, resources: {requests: {cpu: 100m}}}]
                """.formatted(number);
    }
}
