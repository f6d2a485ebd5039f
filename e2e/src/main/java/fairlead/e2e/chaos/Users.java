package fairlead.e2e.chaos;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Conditions;
import fairlead.e2e.Fleet;
import fairlead.e2e.cluster.ControlPlane;
import fairlead.e2e.cluster.PodScript;
import fairlead.e2e.host.Wait;
import fairlead.e2e.sandbox.Build;
import fairlead.e2e.sandbox.Sandbox;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.time.Duration;
import java.util.ArrayList;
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

/**
 * The queue, and the people who use it. Most of their jobs are short. A steady job runs through all faults untouched,
 * and a restless one is evicted again and again, which is what gives copies the chance to overlap.
 */
final class Users {
    static final String NAMESPACE = "default";
    static final String KUEUE = "/apis/kueue.x-k8s.io/v1beta2";
    static final String CLUSTER_QUEUE = "fleet";
    static final String JOBS = "/apis/batch/v1/namespaces/" + NAMESPACE + "/jobs";
    static final String WORKLOADS = KUEUE + "/namespaces/" + NAMESPACE + "/workloads";
    /** On each node: the name of its cluster. */
    static final String CLUSTER_LABEL = "sandbox.fairlead.dev/cluster";

    private static final int RESTLESS = 9;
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
    private final List<String> restlessWorkloads = new ArrayList<>();

    Users(Sandbox sandbox) {
        this.sandbox = sandbox;
    }

    List<String> submitted() {
        return List.copyOf(submitted);
    }

    Set<String> steady() {
        return Set.copyOf(steady);
    }

    /** Opens the queue of the examples, for all workers and under Wait, and starts the jobs that last. */
    void arrive(Build build, int cpuQuota) {
        List<String> workers =
                sandbox.workers().stream().map(Fleet.Worker::name).toList();
        ControlPlane hub = sandbox.hub();
        hub.kubectl("apply", "-f", build.file("examples/queues.yaml").toString());
        hub.kubectl("annotate", "clusterqueue", CLUSTER_QUEUE, Names.ON_WORKER_LOST_ANNOTATION + "=Wait");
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
        IntStream.range(0, RESTLESS).forEach(i -> submit("restless-" + i, PodScript.FOREVER, Map.of()));
        Wait.until(
                "the lasting jobs to run",
                () -> sandbox.workers().stream()
                                .mapToInt(worker -> runningPods(worker).size())
                                .sum()
                        == submitted.size(),
                () -> "See " + sandbox.logs());
        read(hub, WORKLOADS)
                .path("items")
                .valueStream()
                .filter(workload -> Json.text(workload.at("/metadata/ownerReferences/0/name"))
                        .startsWith("restless-"))
                .forEach(workload -> restlessWorkloads.add(Json.text(workload.at("/metadata/name"))));
    }

    void submitTo(String worker, String name, String runFor) {
        submit(name, runFor, Map.of(CLUSTER_LABEL, worker));
    }

    /** Spreads short jobs evenly over this time. After an outage those that are overdue come at once. */
    void submitShortJobs(int count, Duration over, Random random) throws InterruptedException {
        long start = System.nanoTime();
        for (int i = 0; i < count; i++) {
            TimeUnit.NANOSECONDS.sleep(start + over.toNanos() / count * i - System.nanoTime());
            // That worker is the last to be back after a change of leader, and would otherwise get next to nothing.
            boolean pinned = random.nextInt(6) == 0;
            submit(
                    "short-" + i,
                    random.nextInt(3000) + "ms",
                    pinned ? Map.of(CLUSTER_LABEL, Chaos.KUBECONFIG_ONLY) : Map.of());
        }
    }

    void evictRestlessJobs(Duration over, Random random) throws InterruptedException {
        long start = System.nanoTime();
        while (System.nanoTime() - start < over.toNanos()) {
            String workload = restlessWorkloads.get(random.nextInt(restlessWorkloads.size()));
            setActive(workload, false);
            Thread.sleep(BETWEEN_EVICTIONS.toMillis());
            setActive(workload, true);
        }
    }

    /** Lets those lasting jobs succeed that run and are not being evicted. */
    void finishLastingJobs() {
        for (Fleet.Worker worker : sandbox.workers()) {
            for (Pod pod : runningPods(worker)) {
                Map<String, String> annotations = pod.getMetadata().getAnnotations();
                if (PodScript.FOREVER.equals(annotations.get(PodScript.RUN_FOR))) {
                    Conditions state = Conditions.of(
                            read(sandbox.hub(), WORKLOADS + "/" + annotations.get(Names.WORKLOAD_ANNOTATION))
                                    .path("status"));
                    // Looked at again, since an eviction may have come and gone in between.
                    if (state.isTrue("Admitted")
                            && !state.isTrue("Evicted")
                            && runningPods(worker).contains(pod)) {
                        worker.endPod(pod, 0);
                    }
                }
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

    private void submit(String name, String runFor, Map<String, String> nodeSelector) {
        String job = JOB.formatted(name, runFor, Json.MAPPER.writeValueAsString(nodeSelector));
        insist("take job " + name, () -> {
            try {
                return sandbox.hub().client().raw(JOBS, "POST", job) != null;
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
        insist(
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

    private static void insist(String what, BooleanSupplier request) {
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
