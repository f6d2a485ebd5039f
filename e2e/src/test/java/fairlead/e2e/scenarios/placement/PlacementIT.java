package fairlead.e2e.scenarios.placement;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.TestJob;
import fairlead.e2e.harness.Exclusive;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.kubelet.Kubelet;
import fairlead.sandbox.kubelet.SimulatedNode;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Toleration;
import io.fabric8.kubernetes.api.model.TolerationBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Jobs go only where they can start. worker1, which is first in every list, has GPUs only in nodes of four. */
class PlacementIT extends Scenario {
    private static final String MODEL = "example.com/gpu-model";

    @Test
    @Exclusive
    @Tag("slow")
    void jobsThatNeedAWholeNodePassOverSeventyScatteredGpus(Sandbox sandbox) {
        IntStream.range(0, 9)
                .forEach(i -> addNode(
                        sandbox, "worker1", SimulatedNode.named("six-" + i).gpus(6)));
        eventually(() ->
                assertThat(workerStatus("worker1").path("freeGpus").asInt(0)).isEqualTo(70));
        tenant.open();

        List<SubmittedJob> jobs = IntStream.range(0, 3)
                .mapToObj(i -> tenant.submit(job("whole-" + i).gpus(8).brief()))
                .toList();

        assertThat(jobs).extracting(job -> job.awaitEnd("Complete").cluster()).containsOnly("worker2");
    }

    @Test
    void jobsThatSelectArm64GoWhereItIs() {
        tenant.open();
        SubmittedJob bySelector = tenant.submit(
                job("selector").selecting("kubernetes.io/arch", "arm64").brief());
        SubmittedJob byAffinity = tenant.submit(job("affinity")
                .brief()
                .withPod(pod -> pod.setAffinity(new AffinityBuilder()
                        .withNewNodeAffinity()
                        .withNewRequiredDuringSchedulingIgnoredDuringExecution()
                        .addNewNodeSelectorTerm()
                        .addNewMatchExpression()
                        .withKey("kubernetes.io/arch")
                        .withOperator("NotIn")
                        .withValues("amd64")
                        .endMatchExpression()
                        .endNodeSelectorTerm()
                        .endRequiredDuringSchedulingIgnoredDuringExecution()
                        .endNodeAffinity()
                        .build())));

        assertThat(bySelector.awaitEnd("Complete").cluster()).isEqualTo("worker2");
        assertThat(byAffinity.awaitEnd("Complete").cluster()).isEqualTo("worker2");
    }

    @Test
    @Exclusive
    void roomIsNotSpentTwiceBeforeTheNextReport(Sandbox sandbox) {
        addNode(sandbox, "worker1", SimulatedNode.named("eight").gpus(8));
        eventually(() ->
                assertThat(workerStatus("worker1").path("freeGpus").asInt(0)).isEqualTo(24));
        tenant.open();

        // While a like job waits, its review stays open, so the next jobs need no word from the agent.
        tenant.submit(job("too-large").gpus(8).pods(100)).awaitWaiting("FitsNoCluster", "100 pods");

        worker1.agent().pause();
        List<SubmittedJob> jobs = List.of(
                tenant.submit(job("one").gpus(8)), tenant.submit(job("two").gpus(8)));
        List<String> clusters =
                jobs.stream().map(job -> job.awaitAssigned().name()).toList();
        worker1.agent().start();

        assertThat(clusters).containsExactlyInAnyOrder("worker1", "worker2");
        jobs.forEach(SubmittedJob::awaitRunning);
    }

    @Test
    @Exclusive
    void podsRunOnlyOnTheNodesOfTheFlavorThatWasCharged(Sandbox sandbox) {
        addNode(sandbox, "worker1", SimulatedNode.named("y-1").gpus(2).label(MODEL, "y"));
        addNode(sandbox, "worker2", SimulatedNode.named("y-2").gpus(2).label(MODEL, "y"));
        addNode(
                sandbox,
                "worker2",
                SimulatedNode.named("x-1").gpus(2).label(MODEL, "x").taint("reserved", "x", "NoSchedule"));
        Stream.of(worker1, worker2).forEach(tenant::createNamespace);
        tenant.createQueue(
                10,
                "{nodeLabels: {" + MODEL + ": x}, tolerations: [{key: reserved, operator: Exists}]}",
                "worker1",
                "worker2");

        SubmittedJob job = tenant.submit(job("on-x").pods(2).gpus(1));

        job.awaitRunning();
        eventually(() -> assertThat(job.podsOn(worker2))
                .extracting(pod -> pod.getSpec().getNodeName())
                .containsExactly("x-1", "x-1"));
        assertThat(job.onHub().getSpec().getTemplate().getSpec().getNodeSelector())
                .isEmpty();
    }

    @Test
    void anUnrelatedJobOfTheSameNameIsUntouchedAndAnotherClusterIsTried() {
        tenant.open();
        Job theirs = job("taken")
                .with(it -> {
                    it.getMetadata().getLabels().clear();
                    it.getSpec().setSuspend(true);
                })
                .build();
        String uid = tenant.create(worker1, theirs).getMetadata().getUid();

        SubmittedJob job = tenant.submit(job("taken").brief());

        assertThat(job.awaitEnd("Complete").cluster()).isEqualTo("worker2");
        eventually(() -> assertThat(job.events())
                .anyMatch(event -> event.contains("worker1 refused the copy: it already has a Job named")));
        var untouched = job.on(worker1).getMetadata();
        assertThat(untouched.getUid()).isEqualTo(uid);
        assertThat(untouched.getGeneration()).isEqualTo(1);
        assertThat(untouched.getDeletionTimestamp()).isNull();
    }

    @Test
    void aJobWhoseNamespaceNoWorkerHasSaysSoAndRunsOnceOneHas() {
        tenant.createQueue(10, "{}", "worker1", "worker2");
        SubmittedJob job = tenant.submit(job("homeless").brief());
        job.awaitWaiting(
                "WaitingForCapacity",
                "worker1 has no namespace %1$s %2$s; worker2 has no namespace %1$s %2$s"
                        .formatted(tenant.name, "(its owner can create it, or let Fairlead do so)"));

        tenant.createNamespace(worker2);

        assertThat(job.awaitEnd("Complete").cluster()).isEqualTo("worker2");
        assertThat(job.evictions()).as("attempts spent on finding that out").isEmpty();
    }

    @Test
    void aWorkersDenialShowsOnTheHubAndAnotherClusterIsTried() {
        tenant.open();
        deny(worker1, "true", "no batch jobs here");

        SubmittedJob job = tenant.submit(job("denied").brief());

        assertThat(job.awaitEnd("Complete").cluster()).isEqualTo("worker2");
        eventually(() -> assertThat(job.events())
                .anyMatch(event -> event.startsWith("RejectedByWorker") && event.contains("no batch jobs here")));
    }

    @Test
    @Exclusive
    @Tag("slow")
    void otherPeoplesPodsTakeRoomAndAWaitingJobSaysHowMuchIsLeft(Sandbox sandbox) {
        addNode(sandbox, "worker1", SimulatedNode.named("eight").gpus(8));
        tenant.open(10, "worker1");
        Pod squatter = tenant.create(
                worker1,
                new PodBuilder()
                        .withNewMetadata()
                        .withName("notebook")
                        .endMetadata()
                        .withNewSpec()
                        .withNodeName("eight")
                        .addToContainers(TestJob.container("main", "nvidia.com/gpu", "1"))
                        .endSpec()
                        .build());
        eventually(() ->
                assertThat(workerStatus("worker1").path("freeGpus").asInt(0)).isEqualTo(23));

        SubmittedJob job = tenant.submit(job("big").gpus(8).brief());
        job.awaitWaiting("WaitingForCapacity", "no cluster has a node with 8 free nvidia.com/gpu; nearest: worker1, 7");
        assertThat(job.workload().at("/status/admission").isMissingNode())
                .as("it holds no quota")
                .isTrue();

        worker1.endPod(squatter, 0);
        job.awaitEnd("Complete");
    }

    @Test
    @Exclusive
    void sidecarsCountTowardsTheFit() {
        tenant.open();
        Container sidecar = TestJob.container("proxy", "cpu", "4")
                .edit()
                .withRestartPolicy("Always")
                .build();

        SubmittedJob alone = tenant.submit(job("alone").needing("cpu", "30").brief());
        SubmittedJob withSidecar = tenant.submit(
                job("sidecar").needing("cpu", "30").brief().withPod(pod -> pod.setInitContainers(List.of(sidecar))));

        assertThat(alone.awaitEnd("Complete").cluster()).isEqualTo("worker1");
        assertThat(withSidecar.awaitEnd("Complete").cluster()).isEqualTo("worker2");
    }

    @Test
    void aTaintedNodeTakesOnlyJobsThatTolerateItAndANewNodeStartsTheRest() {
        nodes.add("worker1", SimulatedNode.named("spot").label("pool", "extra").taint("spot", "true", "NoSchedule"));
        nodes.openQueue(1000, "worker1", "worker2");
        Toleration spot =
                new TolerationBuilder().withKey("spot").withOperator("Exists").build();
        SubmittedJob careful =
                tenant.submit(job("careful").selecting("pool", "extra").brief());
        SubmittedJob tolerant = tenant.submit(
                job("tolerant").selecting("pool", "extra").brief().withPod(pod -> pod.setTolerations(List.of(spot))));

        assertThat(tolerant.awaitEnd("Complete").cluster()).isEqualTo("worker1");
        careful.awaitWaiting("FitsNoCluster", "nearest: worker1, spot=true:NoSchedule");

        nodes.add("worker2", SimulatedNode.named("steady").label("pool", "extra"));
        assertThat(careful.awaitEnd("Complete").cluster()).isEqualTo("worker2");
    }

    @Test
    void whenQuotaReturnsTheHigherPriorityGoesFirst() {
        tenant.open(1, "worker1", "worker2");
        tenant.apply(
                "{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: NAME}, value: 100}");
        SubmittedJob first = tenant.submit(job("first"));
        first.awaitRunning();
        SubmittedJob ordinary = tenant.submit(job("ordinary"));
        SubmittedJob urgent = tenant.submit(job("urgent").labelled(Names.PRIORITY_CLASS_LABEL, tenant.name));
        urgent.awaitWaiting("WaitingForQuota", "the job needs 1 cpu");

        first.complete(1);

        urgent.awaitRunning();
        assertThat(ordinary.cluster()).isEmpty();
        urgent.complete(1);
        ordinary.awaitRunning();
    }

    private void addNode(Sandbox sandbox, String worker, SimulatedNode node) {
        Kubelet kubelet = sandbox.worker(worker).kubelet();
        kubelet.addNode(node);
        afterwards(() -> kubelet.removeNode(node.name()));
    }
}
