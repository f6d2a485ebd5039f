package fairlead.e2e.scenarios.placement;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.api.kube.Conditions;
import fairlead.e2e.fixtures.Cli;
import fairlead.e2e.fixtures.LaterWebhook;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.TestJob;
import fairlead.e2e.harness.Exclusive;
import fairlead.e2e.harness.LongWait;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.fleet.SandboxWorker;
import fairlead.sandbox.fleet.WorkerSpec;
import fairlead.sandbox.kubelet.PodScript;
import fairlead.sandbox.kubelet.SimulatedNode;
import io.fabric8.kubernetes.api.model.ContainerPortBuilder;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a worker does to a pod, with nothing declared on the hub. worker1 comes first. */
class WorkerAdmissionIT extends Scenario {
    private static final String GPU_HOG = """
            apiVersion: v1
            kind: Pod
            metadata: {name: %s, annotations: {%s: %s}}
            spec:
              nodeName: %s
              priorityClassName: %s
              terminationGracePeriodSeconds: 0
              containers: [{name: idle, image: pause, resources: {limits: {nvidia.com/gpu: 8}}}]
            """;

    @Test
    @Tag("slow")
    @Exclusive
    void aWorkerThatAddsTheGpuTolerationRunsABurstForOneDryRun(Sandbox sandbox) {
        var node = SimulatedNode.named("gpu").cpu("64").gpus(8).taint("nvidia.com/gpu", "present", "NoSchedule");
        SandboxWorker managed =
                addWorker(sandbox, WorkerSpec.of("managed", node).admitting("ExtendedResourceToleration"));
        tenant.open(1000, "managed");
        eventually(() -> assertThat(managed.client()
                        .serviceAccounts()
                        .inNamespace(tenant.name)
                        .withName("default")
                        .get())
                .isNotNull());

        IntStream.range(0, 12)
                .mapToObj(i -> tenant.submit(job("train-" + i)
                        .gpus(1)
                        .brief()
                        .withPod(pod -> pod.getContainers().get(0).setArgs(List.of("--seed=" + i)))))
                .toList()
                .forEach(job -> assertThat(job.awaitEnd("Complete").evictions()).isEmpty());

        assertThat(managed.controlPlane().audit().podReviews()).hasSize(1);
        tenant.submit(job("cpu-only")).awaitWaiting("FitsNoCluster", "taints the pods tolerate");
    }

    @Test
    void aLimitRangeAndARuntimeClassThatOnlyTheWorkerHasCountInTheFit() {
        nodes.openQueue(100, "worker1", "worker2");
        nodes.add(
                "worker1",
                SimulatedNode.named("sandboxed")
                        .memory("4Gi")
                        .label("runtime", "kata")
                        .taint("runtime", "kata", "NoSchedule"));
        nodes.add("worker2", SimulatedNode.named("plain"));
        tenant.applyOn(worker1, """
                {apiVersion: v1, kind: LimitRange, metadata: {name: defaults}, spec: {limits: [{type: Container, default: {memory: 1Gi}}]}}
                ---
                apiVersion: node.k8s.io/v1
                kind: RuntimeClass
                metadata: {name: NAME}
                handler: kata
                overhead: {podFixed: {memory: 1Gi}}
                scheduling: {nodeSelector: {runtime: kata}, tolerations: [{key: runtime, operator: Exists}]}
                """);

        SubmittedJob three = tenant.submit(job("three").pods(3).withPod(pod -> pod.setRuntimeClassName(tenant.name)));
        SubmittedJob two = tenant.submit(job("two").pods(2).withPod(pod -> pod.setRuntimeClassName(tenant.name)));

        two.awaitPods(2);
        three.awaitWaiting("FitsNoCluster", "worker2 lacks RuntimeClass");
        assertThat(three.evictions()).isEmpty();
    }

    @Test
    void aSidecarThatTheWorkerInjectsCountsInTheFit() {
        nodes.openQueue(100, "worker1", "worker2");
        nodes.add("worker1", SimulatedNode.named("small").cpu("4"));
        nodes.add("worker2", SimulatedNode.named("small").cpu("4"));
        String sidecar = """
                [{"op": "add", "path": "/spec/containers/-", "value": {"name": "mesh", "image": "mesh", "resources": {"requests": {"cpu": "4"}}}}]""";
        try (var mesh = new LaterWebhook(tenant, worker1, "pods", "CREATE", sidecar)) {
            eventually(() -> assertThat(
                            tenant.tryKubectl(worker1, "run", "probe", "--image=busybox", "--dry-run=server", "-o=yaml")
                                    .out())
                    .contains("name: mesh"));

            SubmittedJob job = tenant.submit(job("meshed").brief()).awaitEnd("Complete");

            assertThat(job.cluster()).isEqualTo("worker2");
            assertThat(job.evictions()).isEmpty();
        }
    }

    @Test
    void aPlaceholdersRoomCountsAndOtherPeoplesWorkDoesNot() {
        nodes.openQueue(100, "worker1", "worker2");
        tenant.applyOn(
                worker2, "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: NAME}, value: -1}");
        awaitAccounts();
        tenant.applyOn(
                worker1, GPU_HOG.formatted("work", PodScript.RUN_FOR, PodScript.FOREVER, nodes.name("gpu"), "''"));
        tenant.applyOn(
                worker2, GPU_HOG.formatted("idle", PodScript.RUN_FOR, PodScript.FOREVER, nodes.name("gpu"), "NAME"));
        nodes.add("worker1", SimulatedNode.named("gpu").gpus(8));
        nodes.add("worker2", SimulatedNode.named("gpu").gpus(8));

        SubmittedJob job = tenant.submit(job("train").gpus(8).brief());

        assertThat(job.awaitEnd("Complete").cluster()).isEqualTo("worker2");
        assertThat(job.evictions()).isEmpty();
    }

    @Test
    void aGangThatTheResourceQuotaWouldHalveGoesElsewhereAndAPreemptorCountsOnItsVictimsQuota() {
        tenant.open();
        tenant.allowPreemption();
        tenant.applyOn(
                worker1, "{apiVersion: v1, kind: ResourceQuota, metadata: {name: few}, spec: {hard: {pods: 2}}}");
        awaitQuota();

        assertThat(tenant.submit(job("four").pods(4).brief())
                        .awaitEnd("Complete")
                        .cluster())
                .isEqualTo("worker2");

        SubmittedJob victim = tenant.submit(job("victim").pods(2));
        assertThat(victim.awaitAssigned().name()).isEqualTo("worker1");
        victim.awaitPods(2);
        SubmittedJob urgent = tenant.submit(job("urgent")
                .pods(2)
                .brief()
                .annotated(Names.REQUIRED_CLUSTERS_ANNOTATION, Names.CLUSTER_NAME_LABEL + "=worker1")
                .labelled(Names.PRIORITY_CLASS_LABEL, tenant.name));

        assertThat(urgent.awaitEnd("Complete").evictions()).isEmpty();
        eventually(() -> assertThat(victim.evictions()).containsExactly("Preempted"));
    }

    @Test
    @LongWait
    void aGangThatIsHalvedAllTheSameIsWithdrawnWholeWithTheCause() {
        tenant.open();
        admitOnly(
                worker1,
                "!has(object.metadata.annotations) || object.metadata.annotations[?'batch.kubernetes.io/job-completion-index'] != optional.of('1')",
                "only one pod");

        SubmittedJob job =
                tenant.submit(job("pair").pods(2).with(it -> it.getSpec().setCompletionMode("Indexed")));

        job.awaitEvent("RejectedByWorker", "only one pod");
        eventually(() -> assertThat(job.cluster()).isEqualTo("worker2"));
        assertThat(job.podsOn(worker1)).isEmpty();
    }

    @Test
    void aJobGoesToTheZoneOfItsClaimAndAHostPortIsTakenOnce() {
        nodes.openQueue(100, "worker1", "worker2");
        nodes.add("worker1", SimulatedNode.named("a").label("zone", "a"));
        nodes.add(
                "worker2",
                SimulatedNode.named("a").label("zone", "a"),
                SimulatedNode.named("b").label("zone", "b"));
        tenant.applyOn(worker2, """
                apiVersion: v1
                kind: PersistentVolume
                metadata: {name: NAME}
                spec:
                  capacity: {storage: 1Gi}
                  accessModes: [ReadWriteMany]
                  local: {path: /data}
                  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [b]}]}]}}
                ---
                apiVersion: v1
                kind: PersistentVolumeClaim
                metadata: {name: data, annotations: {pv.kubernetes.io/bind-completed: "yes"}}
                spec: {accessModes: [ReadWriteMany], volumeName: NAME, resources: {requests: {storage: 1Gi}}}
                """);
        Function<String, TestJob> reader = name -> job(name).withPod(pod -> {
            pod.setVolumes(List.of(new VolumeBuilder()
                    .withName("data")
                    .withNewPersistentVolumeClaim("data", false)
                    .build()));
            pod.setHostNetwork(true);
            pod.getContainers()
                    .get(0)
                    .setPorts(List.of(
                            new ContainerPortBuilder().withContainerPort(29500).build()));
        });

        SubmittedJob first = tenant.submit(reader.apply("first"));
        assertThat(first.awaitRunning().getSpec().getNodeName()).isEqualTo(nodes.name("b"));
        SubmittedJob second = tenant.submit(reader.apply("second"));
        second.awaitWaiting("WaitingForCapacity", "host ports");
        first.complete(1);

        second.awaitRunning();
    }

    @Test
    void aMalformedImageNameFreesTheRoomAndIsTriedOnNoOtherCluster() {
        tenant.open();

        SubmittedJob job = tenant.submit(
                job("typo").withPod(pod -> pod.getContainers().get(0).setImage("Team/Trainer")));

        eventually(() ->
                assertThat(job.conditions().message("QuotaReserved")).contains("InvalidImageName", "Team/Trainer"));
        job.assertNowhere();
        assertThat(podsEverCreated()).isEqualTo(1);
    }

    @Test
    @Tag("slow")
    @Exclusive
    void aWorkerThatSuspendsNewJobsIsTriedOnceAndSaysWhy() {
        tenant.open();
        try (var kueue = new LaterWebhook(
                tenant, worker1, "CREATE", "[{\"op\":\"add\",\"path\":\"/spec/suspend\",\"value\":true}]")) {
            eventually(() -> assertThat(tenant.tryKubectl(
                                    worker1, "create", "job", "probe", "--image=busybox", "--dry-run=server", "-o=yaml")
                            .out())
                    .contains("suspend: true"));

            assertThat(tenant.submit(job("first").brief()).awaitEnd("Complete").evictions())
                    .containsExactly("RejectedByWorker");
            SubmittedJob second = tenant.submit(job("second").brief()).awaitEnd("Complete");

            assertThat(second.cluster()).isEqualTo("worker2");
            assertThat(second.evictions()).isEmpty();
            eventually(
                    () -> assertThat(Cli.on(fleet.hub()).tryRun("doctor").out()).contains("Kueue", tenant.name));
        }
        eventually(() -> assertThat(Conditions.of(workerStatus("worker1")).has("JobsSuspended"))
                .isFalse());
    }

    private void awaitAccounts() {
        eventually(() -> assertThat(List.of(worker1, worker2))
                .allMatch(worker -> worker.client()
                                .serviceAccounts()
                                .inNamespace(tenant.name)
                                .withName("default")
                                .get()
                        != null));
    }

    private void awaitQuota() {
        eventually(() -> assertThat(worker1.client()
                        .resourceQuotas()
                        .inNamespace(tenant.name)
                        .withName("few")
                        .get()
                        .getStatus()
                        .getUsed())
                .isNotEmpty());
    }

    /** Makes a worker admit only those of this tenant's pods for which a CEL expression holds. */
    private void admitOnly(Fleet.Cluster worker, String expression, String message) {
        worker.apply("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicy
                metadata: {name: NAME}
                spec:
                  matchConstraints:
                    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NAME}}
                    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
                  validations: [{expression: "object.metadata.name != 'probe' && (%s)", message: "%s"}]
                ---
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingAdmissionPolicyBinding
                metadata: {name: NAME}
                spec: {policyName: NAME, validationActions: [Deny]}
                """.formatted(expression, message).replace("NAME", tenant.name));
        afterwards(() ->
                worker.kubectl("delete", "validatingadmissionpolicybinding,validatingadmissionpolicy", tenant.name));
        eventually(() -> assertThat(tenant.tryKubectl(worker, "run", "probe", "--image=busybox", "--dry-run=server")
                        .err())
                .contains(message));
    }
}
