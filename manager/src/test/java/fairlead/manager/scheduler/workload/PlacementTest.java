package fairlead.manager.scheduler.workload;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.nodes.NodeInfo;
import fairlead.manager.scheduler.Scene;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PlacementTest extends Scene {
    @Test
    void skipsAClusterWhoseManyFreeGpusAreScattered() {
        worker("scattered", nodes(10).gpusEach(7));
        worker("whole", nodes(2).gpusEach(8));

        var jobs = List.of(submit(pods(1).gpusEach(8)), submit(pods(1).gpusEach(8)), submit(pods(1).gpusEach(8)));

        assertThat(jobs).extracting(Job::cluster).containsExactly("whole", "whole", "waits");
    }

    @Test
    void goesToTheOnlyClusterWithTheSelectedArchitecture() {
        worker("x86", nodes(9).labelled("arch", "amd64"));
        worker("arm", nodes(1).labelled("arch", "arm64"));

        var jobs = List.of(
                submit(pods(1).with("nodeSelector: {arch: arm64}")), submit(pods(1).requiring("arch", "arm64")));

        assertThat(jobs).extracting(Job::cluster).containsExactly("arm", "arm");
    }

    @Test
    void usesTaintedNodesOnlyForPodsThatTolerateThem() {
        worker("spot", nodes(1).tainted("spot"));
        worker("steady", nodes(1));

        assertThat(submit(pods(1)).cluster()).isEqualTo("steady");
        assertThat(submit(pods(1).with("tolerations: [{key: spot, operator: Exists}]"))
                        .cluster())
                .isEqualTo("spot");
    }

    @Test
    void neverSplitsAJobBetweenClusters() {
        worker("a", nodes(1).gpusEach(8));
        worker("b", nodes(1).gpusEach(8));

        assertThat(submit(pods(2).gpusEach(8)).cluster()).isEqualTo("waits");
    }

    @Test
    void allOfAPodsRequestsMustFitOneNode() {
        worker("a", nodes(1).gpusEach(8).with("cpu", "1"), nodes(1));

        assertThat(submit(pods(1).each("{cpu: 2, nvidia.com/gpu: 1}")).cluster())
                .isEqualTo("waits");
    }

    @Test
    void respectsANodesLimitOnPods() {
        worker("crowded", nodes(1).with("pods", "2"));
        worker("roomy", nodes(1));

        assertThat(submit(pods(3)).cluster()).isEqualTo("roomy");
    }

    @Test
    void podSetsOfOneJobDoNotShareTheSameRoom() {
        worker("small", nodes(1).gpusEach(8));
        worker("large", nodes(2).gpusEach(8));

        assertThat(submit(
                                pods(1).named("leader").gpusEach(1),
                                pods(1).named("workers").gpusEach(8))
                        .cluster())
                .isEqualTo("large");
    }

    @Test
    void anEasyPodSetLeavesTheOnlyGpuNodeToTheOneThatNeedsIt() {
        worker("a", nodes(1).gpusEach(8), nodes(1));

        var job = submit(
                pods(1).named("leader").each("{cpu: 64}"),
                pods(1).named("workers").each("{cpu: 64, nvidia.com/gpu: 8}"));

        assertThat(job.cluster()).isEqualTo("a");
    }

    @Test
    void prefersTheCheapestClusterThatFits() {
        worker("dear", nodes(1).gpusEach(8));
        worker("cheap", nodes(1).gpusEach(8));
        worker("free", nodes(1).gpusEach(4));
        cost("dear", 3);
        cost("cheap", 1);

        assertThat(submit(pods(1).gpusEach(8)).cluster()).isEqualTo("cheap");
    }

    @Test
    void equalCostsFollowTheOrderOfTheList() {
        worker("zulu", nodes(1));
        worker("alpha", nodes(9));

        assertThat(submit(pods(1)).cluster()).isEqualTo("zulu");
    }

    @Test
    void skipsACordonedClusterAndAnAvoidedOne() {
        worker("cordoned", nodes(1));
        worker("avoided", nodes(1));
        worker("open", nodes(1));
        cordon("cordoned");

        assertThat(submit(0, Instant.EPOCH, Map.of("avoided", new Avoidance("it refused", false)), pods(1))
                        .cluster())
                .isEqualTo("open");
    }

    @Test
    void neverUsesAClusterThatTheQueueDoesNotList() {
        worker("listed");
        cost("unlisted", 0);
        report("unlisted", nodes(1));

        assertThat(submit(pods(1)).cluster()).isEqualTo("waits");
    }

    @Test
    void aWaitingJobStartsWhenANodeAppears() {
        worker("a");
        var job = submit(pods(1));
        assertThat(job.cluster()).isEqualTo("waits");

        var free = resources("{pods: 1}");
        scheduler.updateNodes("a", List.of(NodeInfo.empty("new", Map.of(), List.of(), free)), List.of());

        assertThat(job.cluster()).isEqualTo("a");
    }

    @Test
    void aRemovedNodeOffersNoRoom() {
        worker("a", nodes(1));
        scheduler.updateNodes("a", List.of(), List.of("n0"));

        assertThat(submit(pods(1)).cluster()).isEqualTo("waits");
    }
}
