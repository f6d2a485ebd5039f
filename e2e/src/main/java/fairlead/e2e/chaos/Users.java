package fairlead.e2e.chaos;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Conditions;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.cluster.AuditLog;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.host.Wait;
import fairlead.sandbox.kubelet.PodScript;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The queue and its users. Most jobs are short. Steady jobs run untouched through all faults. Other jobs are evicted
 * again and again, which gives their copies the chance to overlap. A sweep is such an evicted Indexed Job, which has to
 * carry its completed indexes from each attempt to the next.
 */
final class Users {
    static final String NAMESPACE = AuditLog.DETAILED_NAMESPACE;
    static final String KUEUE = "/apis/kueue.x-k8s.io/v1beta2";
    static final String CLUSTER_QUEUE = "fleet";
    static final String JOBS = "/apis/batch/v1/namespaces/" + NAMESPACE + "/jobs";
    static final String WORKLOADS = KUEUE + "/namespaces/" + NAMESPACE + "/workloads";
    /** A node label that holds the name of the node's cluster. */
    static final String CLUSTER_LABEL = "sandbox.fairlead.dev/cluster";

    private static final int EVICTED_JOBS = 6;
    private static final int SWEEPS = 3;
    /** More jobs than the quota admits, so that each burst exhausts it. */
    private static final int BURST = 25;

    private static final Duration BETWEEN_EVICTIONS = Duration.ofSeconds(2);

    private static final String JOB = """
            {"apiVersion": "batch/v1", "kind": "Job",
             "metadata": {"name": "%s", "labels": {"kueue.x-k8s.io/queue-name": "batch"}},
             "spec": {"template": {
               "metadata": {"annotations": {"sandbox.fairlead.dev/run-for": "%s", "sandbox.fairlead.dev/stops-after": "3s"}},
               "spec": {"restartPolicy": "Never", "nodeSelector": %s,
                 "containers": [{"name": "main", "image": "busybox", "resources": {"limits": {"cpu": "1"}}}]}}}}
            """;

    private final Sandbox sandbox;
    private final List<String> submitted = new CopyOnWriteArrayList<>();
    private final Set<String> steady = new TreeSet<>();
    private final Set<String> complete = new TreeSet<>();

    Users(Sandbox sandbox) {
        this.sandbox = sandbox;
    }

    List<String> submitted() {
        return List.copyOf(submitted);
    }

    Set<String> steady() {
        return Set.copyOf(steady);
    }

    Set<String> complete() {
        return Set.copyOf(complete);
    }

    /** Opens the examples' queue for all workers, and starts the long-running jobs. */
    void setUp(Build build, int cpuQuota) {
        List<String> workers =
                sandbox.workers().stream().map(Fleet.Worker::name).toList();
        ControlPlane hub = sandbox.hub();
        hub.kubectl("apply", "-f", build.file("examples/queues.yaml").toString());
        hub.kubectl("create", "namespace", NAMESPACE);
        sandbox.workers().forEach(worker -> worker.kubectl("create", "namespace", NAMESPACE));
        hub.apply("""
                apiVersion: kueue.x-k8s.io/v1beta2
                kind: LocalQueue
                metadata: {name: batch, namespace: %s}
                spec: {clusterQueue: %s}
                """.formatted(NAMESPACE, CLUSTER_QUEUE));
        hub.kubectl(
                "patch",
                "clusterqueue",
                CLUSTER_QUEUE,
                "--type=json",
                "-p",
                "[{\"op\":\"replace\",\"path\":\"/spec/resourceGroups/0/flavors/0/resources/0/nominalQuota\",\"value\":%d}]"
                        .formatted(cpuQuota));
        hub.kubectl(
                "patch",
                "multikueueconfig",
                "all-workers",
                "--type=merge",
                "-p",
                "{\"spec\":{\"clusters\":%s}}".formatted(Json.MAPPER.writeValueAsString(workers)));
        for (String worker : workers) {
            steady.add("steady-" + worker);
            submitTo(worker, "steady-" + worker, PodScript.FOREVER);
        }
        IntStream.range(0, EVICTED_JOBS).forEach(i -> submit(job("evicted-" + i, PodScript.FOREVER, Map.of())));
        Wait.until(
                "the lasting jobs to run",
                () -> sandbox.workers().stream()
                                .mapToInt(worker -> runningPods(worker).size())
                                .sum()
                        == submitted.size(),
                () -> "See " + sandbox.logs());
    }

    /** Submits sweeps that take about this long, and returns the Workloads of all jobs that are to be evicted. */
    List<String> startSweeps(Duration length) {
        int completions = Math.max(12, (int) length.toSeconds() / 3);
        IntStream.range(0, SWEEPS).forEach(i -> submit(indexed(job("sweep-" + i, "2s", Map.of()), completions)));
        Wait.until(
                "the sweeps to be queued",
                () -> workloadsToEvict().size() == EVICTED_JOBS + SWEEPS,
                () -> "See " + sandbox.logs());
        return workloadsToEvict();
    }

    void submitTo(String worker, String name, String runFor) {
        submit(job(name, runFor, Map.of(CLUSTER_LABEL, worker)));
    }

    /** Spreads bursts of short jobs evenly over this time. After an outage, overdue bursts are submitted at once. */
    void submitShortJobs(int count, Duration over, Random random) throws InterruptedException {
        long start = System.nanoTime();
        for (int i = 0; i < count; i++) {
            TimeUnit.NANOSECONDS.sleep(start + over.toNanos() / count * (i - i % BURST) - System.nanoTime());
            // Some jobs are pinned to one worker, which reconnects last after a change of leader and would otherwise
            // get almost no jobs.
            boolean pinned = random.nextInt(6) == 0;
            ObjectNode job = job(
                    "short-" + i,
                    random.nextInt(3000) + "ms",
                    pinned ? Map.of(CLUSTER_LABEL, Chaos.KUBECONFIG_ONLY) : Map.of());
            submit(random.nextInt(8) == 0 ? indexed(job, 3) : job);
        }
    }

    void evictRepeatedly(List<String> workloads, Duration over, Random random) throws InterruptedException {
        long start = System.nanoTime();
        while (System.nanoTime() - start < over.toNanos()) {
            String workload = workloads.get(random.nextInt(workloads.size()));
            setActive(workload, false);
            Thread.sleep(BETWEEN_EVICTIONS.toMillis());
            setActive(workload, true);
        }
    }

    /** Lets each long-running job succeed, if it runs and is not being evicted. */
    void finishLongRunningJobs() {
        for (Fleet.Worker worker : sandbox.workers()) {
            for (Pod pod : runningPods(worker)) {
                Map<String, String> annotations = pod.getMetadata().getAnnotations();
                if (PodScript.FOREVER.equals(annotations.get(PodScript.RUN_FOR))) {
                    Conditions state = Conditions.of(
                            read(sandbox.hub(), WORKLOADS + "/" + annotations.get(Names.WORKLOAD_ANNOTATION))
                                    .path("status"));
                    // The Workload is read again, since an eviction may have begun and ended after the first read.
                    if (state.isTrue("Admitted")
                            && !state.isTrue("Evicted")
                            && runningPods(worker).contains(pod)) {
                        worker.endPod(pod, 0);
                    }
                }
            }
        }
    }

    /** Notes the jobs that the hub shows as Complete, and deletes them, since their copies are kept until then. */
    void deleteCompleteJobs() {
        for (JsonNode job : read(sandbox.hub(), JOBS).path("items")) {
            String name = Json.text(job.at("/metadata/name"));
            if (Conditions.of(job.path("status")).isTrue("Complete")) {
                complete.add(name);
                sandbox.hub().client().raw(JOBS + "/" + name, "DELETE", "{\"propagationPolicy\": \"Background\"}");
            }
        }
    }

    static JsonNode read(Fleet.Cluster cluster, String path) {
        return Json.MAPPER.readTree(Objects.requireNonNull(cluster.client().raw(path), path));
    }

    private static List<Pod> runningPods(Fleet.Worker worker) {
        return worker
                .client()
                .pods()
                .inNamespace(NAMESPACE)
                .withField("status.phase", "Running")
                .list()
                .getItems()
                .stream()
                .filter(pod -> !pod.isMarkedForDeletion())
                .toList();
    }

    private List<String> workloadsToEvict() {
        return read(sandbox.hub(), WORKLOADS)
                .path("items")
                .valueStream()
                .filter(workload -> Json.text(workload.at("/metadata/ownerReferences/0/name"))
                        .matches("(evicted|sweep)-.*"))
                .map(workload -> Json.text(workload.at("/metadata/name")))
                .toList();
    }

    private static ObjectNode job(String name, String runFor, Map<String, String> nodeSelector) {
        return (ObjectNode)
                Json.MAPPER.readTree(JOB.formatted(name, runFor, Json.MAPPER.writeValueAsString(nodeSelector)));
    }

    private static ObjectNode indexed(ObjectNode job, int completions) {
        job.withObject("/spec")
                .put("completionMode", "Indexed")
                .put("completions", completions)
                .put("parallelism", 2);
        return job;
    }

    private void submit(ObjectNode job) {
        String name = Json.text(job.at("/metadata/name"));
        retry("take job " + name, () -> {
            try {
                return sandbox.hub().client().raw(JOBS, "POST", job.toString()) != null;
            } catch (KubernetesClientException e) {
                if (e.getCode() != 409) {
                    throw e;
                }
                // An earlier try landed, and its answer was lost.
                return true;
            }
        });
        submitted.add(name);
    }

    private void setActive(String workload, boolean active) {
        retry(
                "change Workload " + workload,
                () -> sandbox.hub()
                                .client()
                                .genericKubernetesResources(new ResourceDefinitionContext.Builder()
                                        .withGroup("kueue.x-k8s.io")
                                        .withVersion("v1beta2")
                                        .withKind("Workload")
                                        .withPlural("workloads")
                                        .withNamespaced(true)
                                        .build())
                                .inNamespace(NAMESPACE)
                                .withName(workload)
                                .patch(
                                        PatchContext.of(PatchType.JSON_MERGE),
                                        "{\"spec\":{\"active\":%s}}".formatted(active))
                        != null);
    }

    private static void retry(String what, BooleanSupplier request) {
        AtomicReference<String> refusal = new AtomicReference<>("");
        Wait.until(
                "the hub to " + what,
                () -> {
                    try {
                        return request.getAsBoolean();
                    } catch (KubernetesClientException e) {
                        refusal.set(e.toString());
                        return false;
                    }
                },
                () -> "Its last answer: " + refusal.get());
    }
}
