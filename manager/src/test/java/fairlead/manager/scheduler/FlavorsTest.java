package fairlead.manager.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import fairlead.manager.scheduler.quota.Admission;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class FlavorsTest extends Scene {
    private static final FlavorSpec H100 = flavor("h100").labelled("gpu", "h100");
    private static final FlavorSpec A100 = flavor("a100").labelled("gpu", "a100");

    @Test
    void podsAreBoundToTheModelThatWasCharged() {
        quota(group(H100.gpus(16)));
        worker("older", nodes(4).gpusEach(8).labelled("gpu", "a100"));
        worker(
                "newer",
                nodes(1).gpusEach(8).labelled("gpu", "h100"),
                nodes(1).gpusEach(8).labelled("gpu", "a100"));

        var job = submit(pods(1).gpusEach(8));

        assertThat(job.cluster()).isEqualTo("newer");
        assertThat(job.holding().unbound().get(0).shape().nodeSelector()).containsExactly(entry("gpu", "h100"));
        assertThat(submit(pods(1).gpusEach(8)).cluster()).isEqualTo("waits");
    }

    @Test
    void takesFlavorsInOrderAsTheirQuotaRunsOut() {
        quota(group(H100.gpus(8), A100.gpus(8)));
        bothModels();

        assertThat(submit(pods(1).gpusEach(8)).flavors()).containsExactly("h100");
        assertThat(submit(pods(1).gpusEach(8)).flavors()).containsExactly("a100");
    }

    @Test
    void passesOverAFlavorThatHasQuotaButNoRoom() {
        quota(group(H100.gpus(64), A100.gpus(64)));
        worker(
                "a",
                nodes(4).gpusEach(7).labelled("gpu", "h100"),
                nodes(1).gpusEach(8).labelled("gpu", "a100"));

        assertThat(submit(pods(1).gpusEach(8)).flavors()).containsExactly("a100");
    }

    @Test
    void passesOverAFlavorThatThePodsRuleOut() {
        quota(group(H100.gpus(64), A100.gpus(64)));
        bothModels();

        assertThat(submit(pods(1).gpusEach(1).with("nodeSelector: {gpu: a100}")).flavors())
                .containsExactly("a100");
        assertThat(submit(pods(1).gpusEach(1).requiring("gpu", "a100")).flavors())
                .containsExactly("a100");
    }

    @Test
    void anAffinityForALabelThatTheFlavorLeavesOpenDoesNotRuleItOut() {
        quota(group(flavor("any").gpus(8)));
        bothModels();

        assertThat(submit(pods(1).gpusEach(1).requiring("gpu", "a100")).flavors())
                .containsExactly("any");
    }

    @Test
    void aFlavorWithATaintIsForPodsThatTolerateIt() {
        quota(group(
                H100.with("nodeTaints: [{key: reserved, effect: NoSchedule}]").gpus(64), A100.gpus(64)));
        bothModels();

        assertThat(submit(pods(1).gpusEach(1)).flavors()).containsExactly("a100");
        assertThat(submit(pods(1).gpusEach(1).with("tolerations: [{key: reserved, operator: Exists}]"))
                        .flavors())
                .containsExactly("h100");
    }

    @Test
    void aFlavorsTolerationsOpenTaintedNodes() {
        quota(group(flavor("spot")
                .with("tolerations: [{key: spot, operator: Exists}]")
                .gpus(8)));
        worker("a", nodes(1).gpusEach(8).tainted("spot"));

        assertThat(submit(pods(1).gpusEach(8)).cluster()).isEqualTo("a");
    }

    @Test
    void aPodSetIsNeverSplitBetweenFlavors() {
        quota(group(H100.gpus(8), A100.gpus(8)));
        bothModels();

        assertThat(submit(pods(2).gpusEach(8)).cluster()).isEqualTo("waits");
    }

    @Test
    void theResourcesOfAGroupComeFromOneFlavor() {
        quota(group(
                flavor("lean").quota("{cpu: 64, memory: 1Gi}"), flavor("rich").quota("{cpu: 64, memory: 64Gi}")));
        worker("a", nodes(1));

        assertThat(submit(pods(1).each("{cpu: 1, memory: 2Gi}")).flavors()).containsExactly("rich");
    }

    @Test
    void eachResourceGroupGivesItsOwnFlavor() {
        quota(group(flavor("cores").quota("{cpu: 64}")), group(H100.gpus(16)));
        bothModels();

        assertThat(submit(pods(2).each("{cpu: 3, nvidia.com/gpu: 8}"))
                        .holding()
                        .admission()
                        .charges())
                .containsExactly(new Admission.Charge(
                        "main",
                        2,
                        Map.of("cpu", "cores", GPU, "h100"),
                        resources("{cpu: 6, nvidia.com/gpu: 16}"),
                        Map.of()));
    }

    @Test
    void aGroupThatThePodsDoNotDrawOnDoesNotBindThem() {
        quota(group(flavor("cores").quota("{cpu: 64}")), group(H100.gpus(16)));
        worker("a", nodes(1));

        assertThat(submit(pods(1).each("{cpu: 1}")).flavors()).containsExactly("cores");
    }

    @Test
    void goesBackOnAFlavorThatContradictsTheNextGroups() {
        quota(
                group(
                        flavor("east").labelled("zone", "east").quota("{cpu: 64}"),
                        flavor("west").labelled("zone", "west").quota("{cpu: 64}")),
                group(flavor("west-gpu").labelled("zone", "west").gpus(8)));
        worker(
                "a",
                nodes(1).gpusEach(8).labelled("zone", "east"),
                nodes(1).gpusEach(8).labelled("zone", "west"));

        assertThat(submit(pods(1).each("{cpu: 1, nvidia.com/gpu: 1}")).flavors())
                .containsExactly("west", "west-gpu");
    }

    @Test
    void podSetsMayTakeDifferentFlavorsButOfOneCluster() {
        quota(group(H100.gpus(8), A100.gpus(8)));
        worker("only-h100", nodes(2).gpusEach(8).labelled("gpu", "h100"));
        bothModels();

        var job = submit(
                pods(1).named("leader").gpusEach(8), pods(1).named("workers").gpusEach(8));

        assertThat(job.flavors()).containsExactly("h100", "a100");
        assertThat(job.cluster()).isEqualTo("both");
    }

    @Test
    @Timeout(20)
    void givesUpOnAJobWithTooManyCombinationsAndStillSaysWhy() {
        quota(group(
                IntStream.range(0, 8).mapToObj(i -> flavor("f" + i).gpus(99)).toArray(Quota[]::new)));
        worker("a", nodes(1).gpusEach(17));

        var job = submit(IntStream.range(0, 18)
                .mapToObj(i -> pods(1).named("set" + i).gpusEach(1))
                .toArray(Pods[]::new));

        assertThat(job.why().reason()).isEqualTo("FitsNoCluster");
    }

    private void bothModels() {
        worker(
                "both",
                nodes(2).gpusEach(8).labelled("gpu", "a100"),
                nodes(2).gpusEach(8).labelled("gpu", "h100"));
    }
}
