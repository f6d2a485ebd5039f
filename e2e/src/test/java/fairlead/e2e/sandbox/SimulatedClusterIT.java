package fairlead.e2e.sandbox;

import static fairlead.sandbox.kubelet.PodScript.EXIT_CODE;
import static fairlead.sandbox.kubelet.PodScript.FOREVER;
import static fairlead.sandbox.kubelet.PodScript.RUN_FOR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import fairlead.e2e.harness.OwnClusters;
import fairlead.sandbox.cluster.AuditLog.Write;
import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.kubelet.Autoscaler;
import fairlead.sandbox.kubelet.Kubelet;
import fairlead.sandbox.kubelet.SimulatedNode;
import fairlead.sandbox.programs.Release;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checks, on one cluster without Fairlead, the behaviour of the sandbox that the scenarios rely on. */
@OwnClusters
// This class mostly waits, so it runs while the shared sandbox starts.
@Order(1)
@Tag("harness")
class SimulatedClusterIT {
    private static Workspace workspace;
    private static ControlPlane cluster;
    private static Kubelet kubelet;

    @BeforeAll
    static void startCluster() {
        workspace = Workspace.open(Build.current().root().resolve("e2e/target/simulated-cluster"), System.out::println);
        cluster = ControlPlane.start(workspace, "alone", Release.KUBERNETES);
        cluster.startControllers();
        kubelet = cluster.startSchedulerAndKubelet();
        kubelet.addNode(SimulatedNode.named("plain"));
    }

    @AfterAll
    static void stopCluster() {
        try (Workspace w = workspace;
                ControlPlane c = cluster) {
            if (kubelet != null) {
                kubelet.close();
            }
        }
    }

    @Test
    void aPlainJobRunsForAFewSecondsAndTheAuditLogTellsItsStory() {
        Instant start = Instant.now();
        cluster.kubectl("create", "job", "plain", "--image=busybox");

        awaitJob(cluster, "plain", "Complete");

        String pod = podOf("plain").getMetadata().getName();
        List<Write> history = cluster.audit().since(start).stream()
                .filter(write -> write.resource().equals("pods") && write.name().equals(pod) && write.succeeded())
                .filter(write -> !write.verb().equals("patch"))
                .toList();
        assertThat(history)
                .extracting(Write::user, Write::verb, Write::subresource, Write::namespace, Write::code)
                .containsExactlyInAnyOrder(
                        tuple("system:kube-controller-manager", "create", "", "default", 201),
                        tuple("system:kube-scheduler", "create", "binding", "default", 201),
                        tuple("sandbox-kubelet", "update", "status", "default", 200),
                        tuple("sandbox-kubelet", "update", "status", "default", 200));
        List<Write> reports = history.stream()
                .filter(write -> write.subresource().equals("status"))
                .toList();
        assertThat(reports)
                .map(write -> write.pod().at("/status/phase").asString())
                .containsExactly("Running", "Succeeded");
        assertThat(Duration.between(reports.get(0).time(), reports.get(1).time()))
                .isGreaterThan(Duration.ofSeconds(2));
        assertThat(cluster.audit().writes()).extracting(Write::verb).doesNotContain("get", "list", "watch");
    }

    @Test
    void aPodEndsWithTheExitCodeItNames() {
        cluster.apply(job("failing", RUN_FOR + ": 0s, " + EXIT_CODE + ": '7'"));

        awaitJob(cluster, "failing", "Failed");

        assertThat(podOf("failing").getStatus().getContainerStatuses())
                .extracting(container -> container.getState().getTerminated().getExitCode())
                .containsExactly(7);
    }

    @Test
    void aFailingContainerIsRestartedInPlaceWhenThePodAsksForThat() {
        cluster.apply(job("restarting", RUN_FOR + ": 0s, " + EXIT_CODE + ": '1'")
                .replace("Never", "OnFailure")
                .replace("backoffLimit: 0", "backoffLimit: 2"));

        awaitJob(cluster, "restarting", "Failed");

        assertThat(cluster.audit().writes())
                .filteredOn(write -> write.name().startsWith("restarting-"))
                .satisfiesOnlyOnce(write -> assertThat(write.createdPod()).isTrue())
                .map(write -> write.pod()
                        .at("/status/containerStatuses/0/restartCount")
                        .asInt(0))
                .contains(1, 2);
    }

    @Test
    void aMisspeltScriptFailsThePodWithTheReason() {
        cluster.apply(job("misspelt", RUN_FOR + ": soon"));

        awaitJob(cluster, "misspelt", "Failed");

        assertThat(podOf("misspelt").getStatus().getMessage()).contains(RUN_FOR, "\"soon\"", "500ms");
    }

    @Test
    void aTestEndsPodsAsItChoosesButOnlyOnce() {
        Pod winner = runForever("winner");
        Pod loser = runForever("loser");

        kubelet.endPod(winner, 0);
        kubelet.endPod(loser, 1);

        awaitJob(cluster, "winner", "Complete");
        awaitJob(cluster, "loser", "Failed");
        assertThatThrownBy(() -> kubelet.endPod(winner, 1)).hasMessageContaining("it has already Succeeded");
    }

    @Test
    void aDeletedPodGoesPromptlyUnlessItIsHeld() {
        Pod held = runForever("held");
        Pod free = runForever("free");
        kubelet.hold(held);

        cluster.kubectl("delete", "job", "held");
        await().until(() -> current(held).isMarkedForDeletion());
        cluster.kubectl("delete", "job", "free");

        await().until(() -> current(free) == null);
        assertThat(current(held).getStatus().getPhase()).isEqualTo("Running");
        kubelet.release(held);
        await().until(() -> current(held) == null);
    }

    @Test
    void theSchedulerSeesNodesComeAndGoWithTheirLabelsTaintsAndGpus() {
        kubelet.addNode(SimulatedNode.named("small").arch("arm64").gpus(4));
        kubelet.addNode(SimulatedNode.named("tainted").arch("arm64").gpus(8).taint("reserved", "yes", "NoSchedule"));
        kubelet.addNode(SimulatedNode.named("amd").gpus(8));
        cluster.apply(job("choosy", RUN_FOR + ": " + FOREVER)
                .replace("image: busybox", "image: busybox, resources: {limits: {nvidia.com/gpu: 8}}")
                .replace("restartPolicy", "nodeSelector: {kubernetes.io/arch: arm64}\n      restartPolicy"));
        await().untilAsserted(() -> assertThat(podOf("choosy").getStatus().getConditions())
                .anyMatch(condition -> "Unschedulable".equals(condition.getReason())));

        kubelet.addNode(SimulatedNode.named("right").arch("arm64").gpus(8));
        Pod pod = awaitReadyPod("choosy");
        assertThat(pod.getSpec().getNodeName()).isEqualTo("right");

        kubelet.removeNode("right");
        await().until(() -> current(pod) == null);
    }

    @Test
    void aPoolGrowsForThePodsThatItCouldTakeAndStopsAtItsMaximum() {
        SimulatedNode shape =
                SimulatedNode.named("pool").label("pool", "elastic").gpus(2);
        try (Autoscaler pool = Autoscaler.start(cluster, kubelet, shape, 3)) {
            cluster.apply(gpuJob("too-big", "elastic", 1, 3) + "---\n" + gpuJob("elsewhere", "other", 1, 1));
            await().until(() -> unschedulable("too-big") + unschedulable("elsewhere") == 2);

            cluster.apply(gpuJob("first", "elastic", 4, 1));
            await().until(() ->
                    podsOf("first").stream().filter(Readiness::isPodReady).count() == 4);
            assertThat(pool.nodes()).containsExactly("pool-1", "pool-2");

            cluster.apply(gpuJob("second", "elastic", 3, 2));
            await().until(() ->
                    podsOf("second").stream().anyMatch(Readiness::isPodReady) && unschedulable("second") == 2);
            assertThat(pool.nodes()).containsExactly("pool-1", "pool-2", "pool-3");
            cluster.kubectl("delete", "job", "too-big", "elsewhere", "first", "second");
        }
        assertThat(cluster.client().nodes().withLabel("pool").list().getItems()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            secret    | env-a | envFrom: [{secretRef: {name: env-a}}]
            configmap | env-b | envFrom: [{configMapRef: {name: env-b}}]
            secret    | env-c | env: [{name: V, valueFrom: {secretKeyRef: {name: env-c, key: k}}}]
            configmap | env-d | env: [{name: V, valueFrom: {configMapKeyRef: {name: env-d, key: k}}}]
            """)
    void aContainerWaitsUntilItsEnvironmentExists(String kind, String name, String field) {
        cluster.apply(job(name, RUN_FOR + ": " + FOREVER).replace("image: busybox", "image: busybox, " + field));

        ContainerStateWaiting waiting = awaitWaiting(name);
        assertThat(waiting.getReason()).isEqualTo("CreateContainerConfigError");
        assertThat(waiting.getMessage()).isEqualTo("%s \"%s\" not found".formatted(kind, name));

        create(kind, name);
        awaitReadyPod(name);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            secret    | volume-a | secret: {secretName: volume-a}
            configmap | volume-b | configMap: {name: volume-b}
            secret    | volume-c | projected: {sources: [{secret: {name: volume-c}}]}
            """)
    void aPodWaitsWithAWarningUntilItsVolumeExists(String kind, String name, String source) {
        cluster.apply(job(name, RUN_FOR + ": " + FOREVER)
                .replace("image: busybox", "image: busybox, volumeMounts: [{name: v, mountPath: /v}]")
                .replace("restartPolicy", "volumes: [{name: v, %s}]\n      restartPolicy".formatted(source)));

        assertThat(awaitWaiting(name).getReason()).isEqualTo("ContainerCreating");
        assertThat(cluster.client()
                        .v1()
                        .events()
                        .withField(
                                "involvedObject.uid", podOf(name).getMetadata().getUid())
                        .withField("type", "Warning")
                        .list()
                        .getItems())
                .map(event -> event.getReason() + ": " + event.getMessage())
                .containsExactly("FailedMount: MountVolume.SetUp failed for volume \"v\" : %s \"%s\" not found"
                        .formatted(kind, name));

        create(kind, name);
        awaitReadyPod(name);
    }

    @Test
    void anInitContainerWaitsTooButNotForWhatIsOptionalOrNotMounted() {
        cluster.apply(job("lenient", RUN_FOR + ": " + FOREVER)
                .replace("image: busybox", "image: busybox, envFrom: [{secretRef: {name: absent, optional: true}}]")
                .replace("restartPolicy", """
                        volumes: [{name: v, secret: {secretName: absent}}]
                              initContainers: [{name: init, image: busybox, envFrom: [{secretRef: {name: for-init}}]}]
                              restartPolicy"""));

        assertThat(awaitWaiting("lenient").getReason()).isEqualTo("PodInitializing");
        assertThat(podOf("lenient").getStatus().getInitContainerStatuses())
                .map(container -> container.getState().getWaiting().getMessage())
                .containsExactly("secret \"for-init\" not found");

        create("secret", "for-init");
        assertThat(awaitReadyPod("lenient").getStatus().getInitContainerStatuses())
                .isEmpty();
    }

    @Test
    void aServiceAccountMayDoOnlyWhatRbacAllows() {
        cluster.kubectl("create", "serviceaccount", "reader");
        cluster.kubectl("create", "role", "reader", "--verb=list", "--resource=serviceaccounts");
        cluster.kubectl("create", "rolebinding", "reader", "--role=reader", "--serviceaccount=default:reader");

        try (KubernetesClient reader =
                cluster.serviceAccount("default", "reader").newClient()) {
            assertThat(reader.serviceAccounts().list().getItems())
                    .map(account -> account.getMetadata().getName())
                    .containsExactly("default", "reader");
            assertThatThrownBy(() -> reader.serviceAccounts().withName("reader").delete())
                    .isInstanceOf(KubernetesClientException.class);
        }

        await().untilAsserted(() -> assertThat(cluster.audit().writes())
                .filteredOn(write -> write.user().equals("system:serviceaccount:default:reader"))
                .extracting(Write::verb, Write::resource, Write::name, Write::code)
                .containsExactly(tuple("delete", "serviceaccounts", "reader", 403)));
    }

    @Test
    void finishedJobsExpireAndNamespacesCanBeDeleted() {
        cluster.kubectl("create", "namespace", "brief");
        cluster.apply(job("expiring", RUN_FOR + ": 0s").replace("backoffLimit", "ttlSecondsAfterFinished"));

        cluster.kubectl("wait", "--for=delete", "--timeout=1m", "job/expiring");
        cluster.kubectl("delete", "namespace", "brief", "--timeout=1m");

        assertThat(cluster.tryKubectl("get", "namespace", "brief").err()).contains("NotFound");
    }

    @Test
    void anOlderReleaseRunsJobsToo() {
        try (ControlPlane older = ControlPlane.start(workspace, "older", Release.OLDER_KUBERNETES);
                Kubelet itsKubelet = older.startSchedulerAndKubelet()) {
            older.startControllers();
            itsKubelet.addNode(SimulatedNode.named("plain"));
            older.apply(job("quick", RUN_FOR + ": 0s"));

            awaitJob(older, "quick", "Complete");

            assertThat(older.client().getKubernetesVersion().getGitVersion()).startsWith("v1.30.");
        }
    }

    private static String job(String name, String annotations) {
        return """
                apiVersion: batch/v1
                kind: Job
                metadata: {name: %s}
                spec:
                  backoffLimit: 0
                  template:
                    metadata:
                      annotations: {%s}
                    spec:
                      restartPolicy: Never
                      containers: [{name: main, image: busybox}]
                """.formatted(name, annotations);
    }

    private static String gpuJob(String name, String pool, int pods, int gpus) {
        return job(name, RUN_FOR + ": " + FOREVER)
                .replace("backoffLimit: 0", "parallelism: " + pods)
                .replace("image: busybox", "image: busybox, resources: {limits: {nvidia.com/gpu: %d}}".formatted(gpus))
                .replace("restartPolicy", "nodeSelector: {pool: %s}\n      restartPolicy".formatted(pool));
    }

    private static long unschedulable(String job) {
        return podsOf(job).stream()
                .flatMap(pod -> pod.getStatus().getConditions().stream())
                .filter(condition -> "Unschedulable".equals(condition.getReason()))
                .count();
    }

    private static void create(String kind, String name) {
        String command =
                "create %s %s --from-literal=k=v".formatted(kind.equals("secret") ? "secret generic" : kind, name);
        cluster.kubectl(command.split(" ", -1));
    }

    private static ContainerStateWaiting awaitWaiting(String job) {
        await().untilAsserted(() ->
                assertThat(podOf(job).getStatus().getContainerStatuses()).isNotEmpty());
        Pod pod = podOf(job);
        assertThat(pod.getStatus().getPhase()).isEqualTo("Pending");
        return pod.getStatus().getContainerStatuses().get(0).getState().getWaiting();
    }

    private static Pod runForever(String job) {
        cluster.apply(job(job, RUN_FOR + ": " + FOREVER));
        return awaitReadyPod(job);
    }

    private static Pod awaitReadyPod(String job) {
        await().untilAsserted(() -> assertThat(podOf(job)).matches(Readiness::isPodReady));
        return podOf(job);
    }

    private static List<Pod> podsOf(String job) {
        return cluster.client().pods().withLabel("job-name", job).list().getItems();
    }

    private static Pod podOf(String job) {
        List<Pod> pods = podsOf(job);
        assertThat(pods).hasSize(1);
        return pods.get(0);
    }

    private static Pod current(Pod pod) {
        return cluster.client().resource(pod).get();
    }

    private static void awaitJob(ControlPlane where, String job, String condition) {
        where.kubectl("wait", "--for=condition=" + condition, "--timeout=1m", "job/" + job);
    }

    private static ConditionFactory await() {
        return Awaitility.await().dontCatchUncaughtExceptions().atMost(Duration.ofMinutes(1));
    }
}
