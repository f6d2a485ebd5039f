package fairlead.manager.scheduler.explain;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.PLENTY_OF_QUOTA;
import static fairlead.manager.scheduler.harness.QueueSpecs.STRICT;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpusOf;
import static fairlead.manager.scheduler.harness.QueueSpecs.group;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Problem;
import fairlead.api.inspect.Explanation.Verdict;
import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import fairlead.manager.scheduler.workload.Avoidance;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WaitingReasonsTest extends SchedulerHarness {
    private static final JobRequest POD = in("fleet");

    @BeforeEach
    void plentyOfQuota() {
        queue("fleet", PLENTY_OF_QUOTA);
    }

    @Test
    void namesTheScarceResourceAndTheClusterThatComesNearest() {
        worker("worker0").busyNodes(1, 2);
        worker("worker1").busyNodes(1, 3).busyNodes(1, 7);
        worker("worker2").busyNodes(1, 0);

        assertWaitsForRoom(
                submit(POD.requesting("{cpu: 1, nvidia.com/gpu: 8}")),
                "no cluster has a node with 8 free nvidia.com/gpu; nearest: worker1, 7.");
    }

    @Test
    void findsTheNearestNodeAmongMany() {
        worker("worker1").busyNodes(100, 2).busyNodes(1, 6).busyNodes(100, 5);

        assertWaitsForRoom(
                submit(POD.requesting("{cpu: 1, nvidia.com/gpu: 8}")),
                "no cluster has a node with 8 free nvidia.com/gpu; nearest: worker1, 6.");
    }

    @Test
    void showsMemoryInUnitsThatPeopleRead() {
        worker("worker1").nodes(1, 0).leaveFree("n0", "memory", "16000000Ki");

        assertWaitsForRoom(
                submit(POD.requesting("{memory: 16Gi}")),
                "no cluster has a node with 16Gi free memory; nearest: worker1, 15Gi.");
    }

    @Test
    void saysHowManyOfThePodsWouldFit() {
        worker("worker1").nodes(1, 8);
        worker("worker2").nodes(3, 8).busyNodes(1, 7);

        assertWaitsForRoom(
                submit(POD.pods(4).gpus(8)),
                "no cluster has room for all 4 pods of pod set set0; nearest: worker2, 3.");
    }

    @Test
    void namesWhatThePodsSelect() {
        worker("worker1").nodes(1, 0);

        assertFitsNowhere(
                submit(POD.selecting("arch: arm64").nodeAffinity("zone", "a")),
                "no cluster has a node that matches arch=arm64 and the required node affinity.");
    }

    @Test
    void namesTheTaint() {
        worker("worker1").taintedNodes(1, 0, "spot");

        assertFitsNowhere(
                submit(POD),
                "no cluster has a node whose taints the pods tolerate; nearest: worker1, spot:NoSchedule.");
    }

    @Test
    void saysWhenThereAreNoNodes() {
        worker("worker1");

        assertFitsNowhere(submit(POD), "no cluster has a schedulable node.");
    }

    @Test
    void saysWhyEachClusterWasPassedOver() {
        worker("worker1").registered = false;
        worker("worker2", "cordon: true").nodes(1, 0);
        worker("worker3").kinds = List.of();

        assertWaitsForACluster(
                submit(POD),
                "no cluster can take the job. Passed over: worker1 is not registered; worker2 is cordoned; worker3 does not serve batch/job.");
    }

    @Test
    void aWorkersRefusalIsNotLostAmongManyClusters() {
        List.of("a", "b", "c", "d").forEach(name -> worker(name).registered = false);
        worker("e").nodes(1, 0);

        assertWaitsForACluster(
                submit(POD.avoiding("e", new Avoidance("e refused the copy: no namespace ml", true))),
                "no cluster can take the job. Passed over: e refused the copy: no namespace ml; a is not registered; b is not registered; and 2 more.");
    }

    @Test
    void saysHowMuchQuotaIsUnused() {
        queue("fleet", gpus(10));
        worker("worker1").nodes(2, 8);
        submit(POD.gpus(8));

        assertThat(submit(POD.pods(2).gpus(2)).why())
                .isEqualTo(
                        new Problem(
                                "WaitingForQuota",
                                "the job needs 4 nvidia.com/gpu, and flavor default of ClusterQueue fleet has 2 unused. The job starts when quota is returned or raised."));
    }

    @Test
    void saysWhenWaitingWillNeverHelp() {
        queue("fleet", gpus(10));
        worker("worker1").nodes(2, 8);
        var never = new Problem(
                "ExceedsMaxQuota",
                "the job needs 12 nvidia.com/gpu, and flavor default of ClusterQueue fleet has 10 in all. Ask for less, or raise the quota.");

        assertThat(submit(POD.pods(2).gpus(6)).why()).isEqualTo(never);
        assertThat(submit(POD.gpus(6).andPods(1).gpus(6)).why()).isEqualTo(never);
    }

    @Test
    void namesAResourceThatTheQueueDoesNotCover() {
        worker("worker1").nodes(1, "{amd.com/gpu: 8}");

        assertThat(submit(POD.requesting("{amd.com/gpu: 1}")).why())
                .isEqualTo(
                        new Problem(
                                "NoMatchingFlavor",
                                "ClusterQueue fleet has no quota for amd.com/gpu. Add it to a resource group, or use another queue."));
    }

    @Test
    void saysWhatRulesEachFlavorOut() {
        flavor("h100", "nodeLabels: {gpu: h100}");
        flavor("spot", "nodeTaints: [{key: spot, effect: NoSchedule}]");
        queue("fleet", group(gpusOf("h100", 8), gpusOf("spot", 8)));
        worker("worker1").nodes(1, 8);

        assertThat(submit(POD.gpus(1).selecting("gpu: a100")).why())
                .isEqualTo(new Problem(
                        "NoMatchingFlavor",
                        "flavor h100 has gpu=h100, but the pods select a100; flavor spot has taint spot:NoSchedule, which the pods do not tolerate."
                                + " Change the pods' selector or tolerations, or add a flavor."));
    }

    @Test
    void aFlavorThatTheAffinityRulesOutIsNotALackOfRoom() {
        flavor("h100", "nodeLabels: {gpu: h100}");
        queue("fleet", group(gpusOf("h100", 8)));
        worker("worker1").nodes(1, 8, "gpu: a100");

        assertThat(submit(POD.gpus(1).nodeAffinity("gpu", "a100")).why())
                .isEqualTo(
                        new Problem(
                                "NoMatchingFlavor",
                                "flavor h100 has labels that the pods' node affinity rules out. Change the pods' selector or tolerations, or add a flavor."));
    }

    @Test
    void namesTheJobAheadInAStrictQueue() {
        queue("fleet", STRICT);
        worker("worker1").busyNodes(1, 0);
        FakeJob head = submit(POD.gpus(8));

        assertThat(submit(POD).why())
                .isEqualTo(new Problem(
                        "PendingEvaluation",
                        "ClusterQueue fleet is StrictFIFO, and Workload %s is ahead. The job's turn comes when that one starts."
                                .formatted(head.key)));
    }

    @Test
    void roomIsNotBlamedWhereTheOnlyNodesThatSuitArePassedOver() {
        worker("worker1").nodes(1, 8);
        worker("worker2", "cordon: true").nodes(1, 8, "arch: arm64");

        assertWaitsForACluster(
                submit(POD.selecting("arch: arm64")),
                "no cluster has a node that matches arch=arm64. Passed over: worker2 is cordoned.");
    }

    @Test
    void explainSaysNoToASelectorThatMatchesNoCluster() {
        worker("worker1").nodes(1, 8);
        FakeJob job = submit(POD.annotated("fairlead.dev/required-clusters", "region=asia"));
        settle();

        assertThat(explain(job).orElseThrow().verdict()).isEqualTo(Verdict.NO);
    }

    private static void assertWaitsForACluster(FakeJob job, String cause) {
        assertThat(job.why())
                .isEqualTo(
                        new Problem(
                                "WaitingForCapacity",
                                cause
                                        + " The job starts when a cluster that was passed over can take it, or another gets nodes that suit it."));
    }

    private static void assertFitsNowhere(FakeJob job, String cause) {
        assertThat(job.why())
                .isEqualTo(new Problem(
                        "FitsNoCluster",
                        cause + " That is with every node empty. Ask for less, or add nodes or an elastic pool."));
    }

    private static void assertWaitsForRoom(FakeJob job, String cause) {
        assertThat(job.why())
                .isEqualTo(new Problem("WaitingForCapacity", cause + " The job starts when a cluster has room."));
    }
}
