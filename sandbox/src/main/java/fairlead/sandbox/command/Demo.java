package fairlead.sandbox.command;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.sandbox.cluster.AuditLog;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.fleet.WorkerSpec;
import fairlead.sandbox.host.SandboxException;
import fairlead.sandbox.host.Wait;
import fairlead.sandbox.operators.SimulatedKind;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Runs jobs from examples/ through a sandbox, and fails unless each completes where it belongs. */
public record Demo(Build build, Sandbox sandbox, PrintStream out) {
    private record Example(
            String file, SimulatedKind kind, String job, String end, String needs, List<String> belongsOn) {}

    private static final List<String> ANY = List.of("worker1", "worker2");

    private static final List<Example> EXAMPLES = List.of(
            new Example("examples/job.yaml", SimulatedKind.JOB, "hello", "Complete", "any node", ANY),
            new Example(
                    "examples/job-arm64.yaml",
                    SimulatedKind.JOB,
                    "hello-arm64",
                    "Complete",
                    "an arm64 node",
                    List.of("worker2")),
            new Example(
                    "examples/job-8-gpus.yaml",
                    SimulatedKind.JOB,
                    "train-8-gpus",
                    "Complete",
                    "8 GPUs in one node",
                    List.of("worker2")),
            new Example("examples/jobset.yaml", SimulatedKind.JOB_SET, "sweep", "Completed", "room for 5 pods", ANY),
            new Example(
                    "examples/pytorchjob.yaml",
                    SimulatedKind.PYTORCH_JOB,
                    "all-reduce",
                    "Succeeded",
                    "room for 3 pods",
                    ANY));

    private static final String ROW = "%-12s%-15s%-21s%s%n";

    static void run(Build build, PrintStream out) {
        out.println(EntryPoint.WHAT_IS_SIMULATED + "\n");
        try (Sandbox sandbox =
                Sandbox.start(build, build.root().resolve("target/demo"), WorkerSpec.DEFAULTS, out::println)) {
            new Demo(build, sandbox, out).show();
        }
        out.println("The sandbox has been removed. `make up` starts one that stays.");
    }

    /** Needs the default workers. */
    public void show() {
        out.println("\nworker1 has 16 GPUs in nodes of 4. worker2 has 16 in nodes of 8, and an arm64 node.");
        kubectl("get", "workerclusters");
        apply("examples/queues.yaml");
        EXAMPLES.forEach(example -> apply(example.file()));

        Map<Example, String> placements = awaitPlacements();
        out.printf("%n" + ROW, "KIND", "JOB", "NEEDS", "LANDED ON");
        EXAMPLES.forEach(example ->
                out.printf(ROW, example.kind().name(), example.job(), example.needs(), placements.get(example)));
        placements.forEach(Demo::requireRightWorker);

        Wait.until("the jobs to complete on the hub", () -> EXAMPLES.stream().allMatch(this::isComplete), this::state);
        kubectl("get", "jobs");
        kubectl("get", "jobsets,pytorchjobs");
        placements.forEach(this::requirePodsOnlyOn);
        out.println("\nEvery job ran on a worker that fits it and completed on the hub, where no pod was created.");
        out.println("The operators of the JobSet and the PyTorchJob were simulated.");
    }

    private Map<Example, String> awaitPlacements() {
        Map<Example, String> placements = new HashMap<>();
        Wait.until(
                "every job to be given a worker",
                () -> {
                    EXAMPLES.forEach(
                            example -> clusterOf(example).ifPresent(cluster -> placements.put(example, cluster)));
                    return placements.size() == EXAMPLES.size();
                },
                this::state);
        return placements;
    }

    private Optional<String> clusterOf(Example example) {
        String workloads = sandbox.hub()
                .client()
                .raw("/apis/kueue.x-k8s.io/v1beta2/namespaces/default/workloads?labelSelector=kueue.x-k8s.io/job-uid="
                        + Json.text(job(example).at("/metadata/uid")));
        String cluster = Json.text(Json.MAPPER
                .readTree(Objects.requireNonNullElse(workloads, "{}"))
                .at("/items/0/status/clusterName"));
        return Optional.of(cluster).filter(name -> !name.isEmpty());
    }

    private static void requireRightWorker(Example example, String cluster) {
        if (!example.belongsOn().contains(cluster)) {
            throw new SandboxException("Job %s landed on %s, but it needs %s and belongs on %s."
                    .formatted(example.job(), cluster, example.needs(), String.join(" or ", example.belongsOn())));
        }
    }

    /** The Workload says where a job was sent; the API servers' audit logs say where it ran. */
    private void requirePodsOnlyOn(Example example, String cluster) {
        Stream<ControlPlane> workers = sandbox.workers().stream()
                .map(each -> sandbox.worker(each.name()).controlPlane());
        List<String> ranOn = Stream.concat(Stream.of(sandbox.hub()), workers)
                .filter(each -> each.audit().writes().stream().anyMatch(write -> createdPodOf(example, write)))
                .map(ControlPlane::name)
                .toList();
        if (!ranOn.equals(List.of(cluster))) {
            throw new SandboxException("Job %s was sent to %s, but its pods were created on %s. See %s."
                    .formatted(example.job(), cluster, ranOn, sandbox.logs()));
        }
    }

    private static boolean createdPodOf(Example example, AuditLog.Write write) {
        String owner = Json.text(write.pod().at("/metadata/ownerReferences/0/name"));
        return write.createdPod()
                && write.namespace().equals("default")
                && // A JobSet's pods belong to Jobs that are named after it.
                (example.kind().equals(SimulatedKind.JOB_SET)
                        ? owner.startsWith(example.job() + "-")
                        : owner.equals(example.job()));
    }

    private boolean isComplete(Example example) {
        return Conditions.of(job(example).path("status")).isTrue(example.end());
    }

    private JsonNode job(Example example) {
        String found = sandbox.hub().client().raw(example.kind().path("default") + "/" + example.job());
        return Json.MAPPER.readTree(Objects.requireNonNullElse(found, "{}"));
    }

    private String state() {
        return "See %s. The hub has:%n%s"
                .formatted(sandbox.logs(), sandbox.hub().kubectl("get", "jobs,jobsets,pytorchjobs,workloads"));
    }

    private void apply(String file) {
        out.printf("%n$ kubectl apply -f %s%n", file);
        out.print(sandbox.hub().kubectl("apply", "-f", build.file(file).toString()));
    }

    private void kubectl(String... arguments) {
        out.printf("%n$ kubectl %s%n", String.join(" ", arguments));
        out.print(sandbox.hub().kubectl(arguments));
    }
}
