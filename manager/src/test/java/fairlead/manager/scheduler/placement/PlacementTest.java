package fairlead.manager.scheduler.placement;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.PLENTY_OF_QUOTA;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.HubTypes;
import fairlead.manager.scheduler.harness.FakeCluster;
import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import fairlead.manager.scheduler.workload.Avoidance;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PlacementTest extends SchedulerHarness {
    private static final JobRequest POD = in("fleet");

    @BeforeEach
    void plentyOfQuota() {
        queue("fleet", PLENTY_OF_QUOTA);
    }

    @Test
    void skipsAClusterWhoseManyFreeGpusAreScattered() {
        worker("scattered").busyNodes(10, 7);
        worker("whole").nodes(2, 8);

        assertThat(submit(3, POD.gpus(8)))
                .extracting(FakeJob::outcome)
                .containsExactly("whole", "whole", "WaitingForCapacity");
    }

    @Test
    void goesToTheOnlyClusterWithTheSelectedArchitecture() {
        worker("x86").nodes(9, 0, "arch: amd64");
        worker("arm").nodes(1, 0, "arch: arm64");

        var both = List.of(submit(POD.selecting("arch: arm64")), submit(POD.nodeAffinity("arch", "arm64")));

        assertThat(both).extracting(FakeJob::outcome).containsExactly("arm", "arm");
    }

    @Test
    void usesTaintedNodesOnlyForPodsThatTolerateThem() {
        worker("spot").taintedNodes(1, 0, "spot");
        worker("steady").nodes(1, 0);

        assertThat(submit(POD).outcome()).isEqualTo("steady");
        assertThat(submit(POD.tolerating("spot")).outcome()).isEqualTo("spot");
    }

    @Test
    void neverSplitsAJobBetweenClusters() {
        worker("a").nodes(1, 8);
        worker("b").nodes(1, 8);

        assertThat(submit(POD.pods(2).gpus(8)).outcome()).isEqualTo("FitsNoCluster");
    }

    @Test
    void allOfAPodsRequestsMustFitOneNode() {
        worker("a").nodes(1, 8).leaveFree("n0", "cpu", 1).busyNodes(1, 0);

        assertThat(submit(POD.requesting("{cpu: 2, nvidia.com/gpu: 1}")).outcome())
                .isEqualTo("WaitingForCapacity");
    }

    @Test
    void respectsANodesLimitOnPods() {
        worker("crowded").nodes(1, "{pods: 2}");
        worker("roomy").nodes(1, "{pods: 110}");

        assertThat(submit(POD.pods(3)).outcome()).isEqualTo("roomy");
    }

    @Test
    void podSetsOfOneJobDoNotShareTheSameRoom() {
        worker("small").nodes(1, 8);
        worker("large").nodes(2, 8);

        assertThat(submit(POD.gpus(1).andPods(1).gpus(8)).outcome()).isEqualTo("large");
    }

    @Test
    void anEasyPodSetLeavesTheOnlyGpuNodeToThePodSetThatNeedsIt() {
        worker("a").nodes(1, 8).busyNodes(1, 0);

        FakeJob job = submit(POD.cpus(64).andPods(1).requesting("{cpu: 64, nvidia.com/gpu: 8}"));

        assertThat(job.outcome()).isEqualTo("a");
    }

    @Test
    void prefersTheCheapestClusterThatFits() {
        worker("dear", "cost: 3").nodes(1, 8);
        worker("cheap", "cost: 1").nodes(1, 8);
        worker("free").busyNodes(1, 4);

        assertThat(submit(POD.gpus(8)).outcome()).isEqualTo("cheap");
    }

    @Test
    void equalCostsFollowTheOrderOfTheList() {
        worker("zulu").nodes(1, 0);
        worker("alpha").nodes(9, 0);

        assertThat(submit(POD).outcome()).isEqualTo("zulu");
    }

    @Test
    void skipsACordonedClusterAndAnAvoidedOne() {
        worker("cordoned", "cordon: true").nodes(1, 0);
        worker("avoided").nodes(1, 0);
        worker("open").nodes(1, 0);

        FakeJob job = submit(POD.avoiding("avoided", new Avoidance("it refused", false)));

        assertThat(job.outcome()).isEqualTo("open");
    }

    @Test
    void neverUsesAClusterThatTheQueueDoesNotList() {
        worker("listed");
        worker("unlisted").nodes(1, 0);
        apply(HubTypes.CONFIG, "all", "spec: {clusters: [listed]}");

        assertThat(submit(POD).outcome()).isEqualTo("FitsNoCluster");
    }

    @Test
    void aWaitingJobStartsWhenANodeAppears() {
        FakeCluster cluster = worker("a");
        FakeJob job = submit(POD);
        assertThat(job.outcome()).isEqualTo("FitsNoCluster");

        cluster.nodes(1, "{pods: 1}");

        assertThat(job.outcome()).isEqualTo("a");
    }

    @Test
    void aRemovedNodeOffersNoRoom() {
        FakeCluster cluster = worker("a").nodes(1, 0);
        settle();

        cluster.removeNode("n0");

        assertThat(submit(POD).outcome()).isEqualTo("FitsNoCluster");
    }
}
