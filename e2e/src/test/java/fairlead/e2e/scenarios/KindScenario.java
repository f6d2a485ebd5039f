package fairlead.e2e.scenarios;

import static fairlead.e2e.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.e2e.Fleet;
import fairlead.e2e.cluster.Kubelet;
import fairlead.e2e.operators.Kind;
import fairlead.e2e.sandbox.Sandbox;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Toleration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import tools.jackson.databind.node.ObjectNode;

/** A scenario with jobs of custom kinds, whose operators the sandbox simulates. */
abstract class KindScenario extends Scenario {
    private static final String FLAVOR = """
            {nodeLabels: {kubernetes.io/arch: amd64}, tolerations: [{key: flavor, operator: Exists}]}""";

    Sandbox sandbox;

    private final List<CustomJob> submitted = new ArrayList<>();
    private boolean dispatching;

    @BeforeEach
    void findSandbox(Sandbox shared) {
        sandbox = shared;
    }

    /** Runs before the tenant is closed. */
    @AfterEach
    void deleteTheJobs() {
        submitted.forEach(CustomJob::delete);
        tenant.deleteJobs();
        eventually(() -> assertThat(tenant.workloads()).isEmpty());
        for (Fleet.Cluster cluster : List.of(fleet.hub(), worker1, worker2)) {
            eventually(() -> assertThat(podsOn(cluster))
                    .as("pods left on " + cluster.name())
                    .isEmpty());
            for (CustomJob job : submitted) {
                eventually(() -> assertThat(job.on(cluster))
                        .as("what is left on " + cluster.name())
                        .isEmpty());
            }
        }
        if (dispatching) {
            assertThat(sandbox.hub().audit().writes())
                    .noneMatch(write -> write.createdPod() && write.namespace().equals(tenant.name));
        }
    }

    void openQueueTo(String... clusters) {
        dispatching = true;
        tenant.createNamespace(worker1);
        tenant.createNamespace(worker2);
        tenant.createQueue(1000, FLAVOR, clusters);
    }

    void openHubLocalQueue() {
        tenant.createQueue(1000, FLAVOR);
    }

    void redirectQueueTo(String cluster) {
        tenant.kubectl(
                "patch",
                "multikueueconfig",
                tenant.name,
                "--type=merge",
                "-p",
                "{\"spec\":{\"clusters\":[\"%s\"]}}".formatted(cluster));
    }

    void expectPodsOnTheHub() {
        dispatching = false;
    }

    void switchOnAtTheHub(Kind kind) {
        sandbox.hubOperators().switchOn(kind, tenant.name);
    }

    /** A training runtime is cluster-wide, so each tenant has its own, and a TrainJob is made to name that. */
    Manifest withOwnRuntime(Manifest manifest) {
        if (manifest.json().at("/spec/runtimeRef") instanceof ObjectNode runtime) {
            runtime.put("name", ownRuntime(Json.text(runtime.path("name"))));
        }
        return manifest;
    }

    private String ownRuntime(String name) {
        return name + "-" + tenant.name;
    }

    CustomJob submit(Manifest manifest) {
        CustomJob job = CustomJob.submit(fleet, tenant.name, withOwnRuntime(manifest));
        submitted.add(job);
        return job;
    }

    /** Submits the examples at once. The edit is also made to the runtime, which holds a TrainJob's pod template. */
    Map<KindExample, CustomJob> submitAll(Stream<KindExample> examples, UnaryOperator<Manifest> edit) {
        installRuntime(edit.apply(Manifest.example("training-runtime")));
        Map<KindExample, CustomJob> jobs = new LinkedHashMap<>();
        examples.forEach(example -> jobs.put(example, submit(edit.apply(example.manifest()))));
        return jobs;
    }

    void installRuntime(Manifest runtime) {
        runtime.named(ownRuntime(Json.text(runtime.json().at("/metadata/name"))));
        for (Fleet.Cluster cluster : List.of(worker1, worker2, fleet.hub())) {
            String name = Json.text(runtime.createOn(cluster, "").at("/metadata/name"));
            afterwards(() -> cluster.client().raw(runtime.kind().path("") + "/" + name, "DELETE", null));
        }
    }

    List<Pod> podsOn(Fleet.Cluster cluster) {
        return cluster.client().pods().inNamespace(tenant.name).list().getItems();
    }

    /** Ends the pods that can end. Ray's head and workers cannot. */
    void endPodsOn(Fleet.Cluster cluster, int exitCode) {
        Kubelet kubelet = cluster.equals(fleet.hub())
                ? sandbox.hubKubelet()
                : sandbox.worker(cluster.name()).kubelet();
        for (Pod pod : podsOn(cluster)) {
            if (!pod.getSpec().getRestartPolicy().equals("Always")) {
                endUnlessGone(kubelet, cluster, pod, exitCode);
            }
        }
    }

    /** The end of one pod may end its job, which takes the other pods away. */
    private static void endUnlessGone(Kubelet kubelet, Fleet.Cluster cluster, Pod pod, int exitCode) {
        try {
            kubelet.endPod(pod, exitCode);
        } catch (RuntimeException e) {
            Pod now = cluster.client().resource(pod).get();
            if (now != null && !now.isMarkedForDeletion()) {
                throw e;
            }
        }
    }

    static void assertInjected(CustomJob job, List<Pod> pods) {
        String workload = job.workloadName();
        for (Pod pod : pods) {
            String name = pod.getMetadata().getName();
            assertThat(pod.getSpec().getNodeSelector()).as(name).containsEntry("kubernetes.io/arch", "amd64");
            assertThat(pod.getSpec().getTolerations())
                    .as(name)
                    .extracting(Toleration::getKey)
                    .containsOnlyOnce("flavor");
            assertThat(pod.getMetadata().getAnnotations()).as(name).containsEntry("fairlead.dev/workload", workload);
        }
    }
}
