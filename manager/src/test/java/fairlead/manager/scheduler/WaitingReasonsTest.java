package fairlead.manager.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Problem;
import fairlead.manager.scheduler.workload.Avoidance;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WaitingReasonsTest extends Scene {
    @Test
    void namesTheScarceResourceAndTheClusterThatComesNearest() {
        worker("worker0", nodes(1).gpusEach(2));
        worker("worker1", nodes(1).gpusEach(3), nodes(1).gpusEach(7));
        worker("worker2", nodes(1));

        assertWaitsForRoom(
                submit(pods(1).each("{cpu: 1, nvidia.com/gpu: 8}")),
                "no cluster has a node with 8 free nvidia.com/gpu; nearest: worker1, 7.");
    }

    @Test
    void findsTheNearestNodeAmongMany() {
        worker(
                "worker1",
                nodes(100).gpusEach(2),
                nodes(1).gpusEach(6),
                nodes(100).gpusEach(5));

        assertWaitsForRoom(
                submit(pods(1).each("{cpu: 1, nvidia.com/gpu: 8}")),
                "no cluster has a node with 8 free nvidia.com/gpu; nearest: worker1, 6.");
    }

    @Test
    void showsMemoryInUnitsThatPeopleRead() {
        worker("worker1", nodes(1).with("memory", "16000000Ki"));

        assertWaitsForRoom(
                submit(pods(1).each("{memory: 16Gi}")),
                "no cluster has a node with 16Gi free memory; nearest: worker1, 15Gi.");
    }

    @Test
    void saysHowManyOfThePodsWouldFit() {
        worker("worker1", nodes(1).gpusEach(8));
        worker("worker2", nodes(3).gpusEach(8), nodes(1).gpusEach(7));

        assertWaitsForRoom(
                submit(pods(4).gpusEach(8)),
                "no cluster has room for all 4 pods of pod set main; nearest: worker2, 3.");
    }

    @Test
    void namesWhatThePodsSelect() {
        worker("worker1", nodes(1));

        assertFitsNowhere(
                submit(pods(1).with("nodeSelector: {arch: arm64}").requiring("zone", "a")),
                "no cluster has a node that matches arch=arm64 and the required node affinity.");
    }

    @Test
    void namesTheTaint() {
        worker("worker1", nodes(1).tainted("spot"));

        assertFitsNowhere(
                submit(pods(1)),
                "no cluster has a node whose taints the pods tolerate; nearest: worker1, spot:NoSchedule.");
    }

    @Test
    void saysWhenThereAreNoNodes() {
        worker("worker1");

        assertFitsNowhere(submit(pods(1)), "no cluster has a schedulable node.");
    }

    @Test
    void saysWhyEachClusterWasPassedOver() {
        listed("worker1");
        worker("worker2", nodes(1));
        cordon("worker2");
        listed("worker3");
        scheduler.setCluster(site("worker3", 0, List.of(), ""));

        assertWaitsForRoom(
                submit(pods(1)),
                "no cluster can take the job. Passed over: worker1 is not registered; worker2 is cordoned; worker3 does not serve batch/job.");
    }

    @Test
    void aWorkersRefusalIsNotLostAmongManyClusters() {
        List.of("a", "b", "c", "d").forEach(this::listed);
        worker("e", nodes(1));

        assertWaitsForRoom(
                submit(
                        0,
                        Instant.EPOCH,
                        Map.of("e", new Avoidance("e refused the copy: no namespace ml", true)),
                        pods(1)),
                "no cluster can take the job. Passed over: e refused the copy: no namespace ml; a is not registered; b is not registered; and 2 more.");
    }

    @Test
    void saysHowMuchQuotaIsUnused() {
        gpuQuota(10);
        worker("worker1", nodes(2).gpusEach(8));
        submit(pods(1).gpusEach(8));

        assertThat(submit(pods(2).gpusEach(2)).why())
                .isEqualTo(
                        new Problem(
                                "WaitingForQuota",
                                "the job needs 4 nvidia.com/gpu, and flavor any of ClusterQueue fleet has 2 unused. The job starts when quota is returned or raised."));
    }

    @Test
    void saysWhenWaitingWillNeverHelp() {
        gpuQuota(10);
        worker("worker1", nodes(2).gpusEach(8));
        var never = new Problem(
                "ExceedsMaxQuota",
                "the job needs 12 nvidia.com/gpu, and flavor any of ClusterQueue fleet has 10 in all. Ask for less, or raise the quota.");

        assertThat(submit(pods(2).gpusEach(6)).why()).isEqualTo(never);
        assertThat(submit(
                                pods(1).named("leader").gpusEach(6),
                                pods(1).named("workers").gpusEach(6))
                        .why())
                .isEqualTo(never);
    }

    @Test
    void namesAResourceThatTheQueueDoesNotCover() {
        worker("worker1", nodes(1).with("amd.com/gpu", "8"));

        assertThat(submit(pods(1).each("{amd.com/gpu: 1}")).why())
                .isEqualTo(
                        new Problem(
                                "NoMatchingFlavor",
                                "ClusterQueue fleet has no quota for amd.com/gpu. Add it to a resource group, or use another queue."));
    }

    @Test
    void saysWhatRulesEachFlavorOut() {
        quota(group(
                flavor("h100").labelled("gpu", "h100").gpus(8),
                flavor("spot")
                        .with("nodeTaints: [{key: spot, effect: NoSchedule}]")
                        .gpus(8)));
        worker("worker1", nodes(1).gpusEach(8));

        assertThat(submit(pods(1).gpusEach(1).with("nodeSelector: {gpu: a100}")).why())
                .isEqualTo(new Problem(
                        "NoMatchingFlavor",
                        "flavor h100 has gpu=h100, but the pods select a100; flavor spot has taint spot:NoSchedule, which the pods do not tolerate."
                                + " Change the pods' selector or tolerations, or add a flavor."));
    }

    @Test
    void aFlavorThatTheAffinityRulesOutIsNotALackOfRoom() {
        quota(group(flavor("h100").labelled("gpu", "h100").gpus(8)));
        worker("worker1", nodes(1).gpusEach(8).labelled("gpu", "a100"));

        assertThat(submit(pods(1).gpusEach(1).requiring("gpu", "a100")).why())
                .isEqualTo(
                        new Problem(
                                "NoMatchingFlavor",
                                "flavor h100 has labels that the pods' node affinity rules out. Change the pods' selector or tolerations, or add a flavor."));
    }

    @Test
    void namesTheJobAheadInAStrictQueue() {
        strictFifo();
        worker("worker1", nodes(1));
        var head = submit(pods(1).gpusEach(8));

        assertThat(submit(pods(1)).why())
                .isEqualTo(new Problem(
                        "PendingEvaluation",
                        "ClusterQueue fleet is StrictFIFO, and Workload %s is ahead. The job's turn comes when that one starts."
                                .formatted(head.key)));
    }

    private static void assertFitsNowhere(Job job, String cause) {
        assertThat(job.why())
                .isEqualTo(new Problem(
                        "FitsNoCluster",
                        cause + " That is with every node empty. Ask for less, or add nodes or an elastic pool."));
    }

    private static void assertWaitsForRoom(Job job, String cause) {
        assertThat(job.why())
                .isEqualTo(new Problem("WaitingForCapacity", cause + " The job starts when a cluster has room."));
    }
}
