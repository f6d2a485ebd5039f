package fairlead.manager.scheduler.flavors;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.GPU;
import static fairlead.manager.scheduler.harness.QueueSpecs.flavorQuota;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpusOf;
import static fairlead.manager.scheduler.harness.QueueSpecs.group;
import static fairlead.manager.scheduler.harness.QueueSpecs.resource;
import static fairlead.manager.scheduler.harness.QueueSpecs.twoGroups;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import fairlead.manager.scheduler.quota.Admission;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class FlavorsTest extends SchedulerHarness {
    private static final JobRequest POD = in("fleet");
    private static final String CORES = flavorQuota("cores", resource("cpu", 64));

    @BeforeEach
    void twoGpuModels() {
        flavor("h100", "nodeLabels: {gpu: h100}");
        flavor("a100", "nodeLabels: {gpu: a100}");
        flavor("cores", "{}");
    }

    @Test
    void podsAreBoundToTheModelThatWasCharged() {
        queue("fleet", group(gpusOf("h100", 16)));
        worker("older").nodes(4, 8, "gpu: a100");
        worker("newer").nodes(1, 8, "gpu: h100").nodes(1, 8, "gpu: a100");

        FakeJob job = submit(POD.gpus(8));

        assertThat(job.outcome()).isEqualTo("newer");
        assertThat(job.boundPods().get(0).podSet().shape().nodeSelector()).containsExactly(entry("gpu", "h100"));
        assertThat(submit(POD.gpus(8)).outcome()).isEqualTo("WaitingForCapacity");
    }

    @Test
    void takesFlavorsInOrderAsTheirQuotaRunsOut() {
        queue("fleet", group(gpusOf("h100", 8), gpusOf("a100", 8)));
        workerWithBothModels();

        assertThat(submit(POD.gpus(8)).flavors()).containsExactly("h100");
        assertThat(submit(POD.gpus(8)).flavors()).containsExactly("a100");
    }

    @Test
    void passesOverAFlavorThatHasQuotaButNoRoom() {
        queue("fleet", group(gpusOf("h100", 64), gpusOf("a100", 64)));
        worker("a").busyNodes(4, 7, "gpu: h100").nodes(1, 8, "gpu: a100");

        assertThat(submit(POD.gpus(8)).flavors()).containsExactly("a100");
    }

    @Test
    void passesOverAFlavorThatThePodsRuleOut() {
        queue("fleet", group(gpusOf("h100", 64), gpusOf("a100", 64)));
        workerWithBothModels();

        assertThat(submit(POD.gpus(1).selecting("gpu: a100")).flavors()).containsExactly("a100");
        assertThat(submit(POD.gpus(1).nodeAffinity("gpu", "a100")).flavors()).containsExactly("a100");
    }

    @Test
    void anAffinityForALabelThatTheFlavorLeavesOpenDoesNotRuleItOut() {
        queue("fleet", gpus(8));
        workerWithBothModels();

        assertThat(submit(POD.gpus(1).nodeAffinity("gpu", "a100")).flavors()).containsExactly("default");
    }

    @Test
    void aFlavorWithATaintIsForPodsThatTolerateIt() {
        flavor("h100", "nodeTaints: [{key: reserved, effect: NoSchedule}]");
        queue("fleet", group(gpusOf("h100", 64), gpusOf("a100", 64)));
        workerWithBothModels();

        assertThat(submit(POD.gpus(1)).flavors()).containsExactly("a100");
        assertThat(submit(POD.gpus(1).tolerating("reserved")).flavors()).containsExactly("h100");
    }

    @Test
    void aFlavorsTolerationsOpenTaintedNodes() {
        flavor("spot", "tolerations: [{key: spot, operator: Exists}]");
        queue("fleet", group(gpusOf("spot", 8)));
        worker("a").taintedNodes(1, 8, "spot");

        assertThat(submit(POD.gpus(8)).outcome()).isEqualTo("a");
    }

    @Test
    void aPodSetIsNeverSplitBetweenFlavors() {
        queue("fleet", group(gpusOf("h100", 8), gpusOf("a100", 8)));
        workerWithBothModels();

        assertThat(submit(POD.pods(2).gpus(8)).outcome()).isEqualTo("ExceedsMaxQuota");
    }

    @Test
    void theResourcesOfAGroupComeFromOneFlavor() {
        flavor("lean", "{}");
        flavor("rich", "{}");
        queue(
                "fleet",
                group(
                        flavorQuota("lean", resource("cpu", 64), resource("memory", "1Gi")),
                        flavorQuota("rich", resource("cpu", 64), resource("memory", "64Gi"))));
        worker("a").nodes(1, 0);

        assertThat(submit(POD.requesting("{cpu: 1, memory: 2Gi}")).flavors()).containsExactly("rich");
    }

    @Test
    void eachResourceGroupGivesItsOwnFlavor() {
        queue("fleet", twoGroups(List.of(CORES), List.of(gpusOf("h100", 16))));
        workerWithBothModels();

        FakeJob job = submit(POD.pods(2).requesting("{cpu: 3, nvidia.com/gpu: 8}"));

        assertThat(job.admission().charges())
                .containsExactly(new Admission.Charge(
                        "set0",
                        2,
                        Map.of("cpu", "cores", GPU, "h100"),
                        Resources.parse(Map.of("cpu", "6", GPU, "16")),
                        Map.of()));
    }

    @Test
    void aGroupThatThePodsDoNotDrawOnDoesNotBindThem() {
        queue("fleet", twoGroups(List.of(CORES), List.of(gpusOf("h100", 16))));
        worker("a").nodes(1, 0);

        assertThat(submit(POD.cpus(1)).flavors()).containsExactly("cores");
    }

    @Test
    void goesBackOnAFlavorThatContradictsTheNextGroups() {
        flavor("east", "nodeLabels: {zone: east}");
        flavor("west", "nodeLabels: {zone: west}");
        flavor("west-gpu", "nodeLabels: {zone: west}");
        var cpuFlavors = List.of(flavorQuota("east", resource("cpu", 64)), flavorQuota("west", resource("cpu", 64)));
        queue("fleet", twoGroups(cpuFlavors, List.of(gpusOf("west-gpu", 8))));
        worker("a").nodes(1, 8, "zone: east").nodes(1, 8, "zone: west");

        assertThat(submit(POD.requesting("{cpu: 1, nvidia.com/gpu: 1}")).flavors())
                .containsExactly("west", "west-gpu");
    }

    @Test
    void podSetsMayTakeDifferentFlavorsButOfOneCluster() {
        queue("fleet", group(gpusOf("h100", 8), gpusOf("a100", 8)));
        worker("only-h100").nodes(2, 8, "gpu: h100");
        workerWithBothModels();

        FakeJob job = submit(POD.gpus(8).andPods(1).gpus(8));

        assertThat(job.flavors()).containsExactly("h100", "a100");
        assertThat(job.outcome()).isEqualTo("both");
    }

    @Test
    @Timeout(20)
    void givesUpOnAJobWithTooManyCombinationsAndStillSaysWhy() {
        List<String> flavors = IntStream.range(0, 8).mapToObj(i -> "f" + i).toList();
        flavors.forEach(name -> flavor(name, "{}"));
        queue("fleet", group(flavors.stream().map(name -> gpusOf(name, 99)).toArray(String[]::new)));
        worker("a").nodes(1, 17);
        JobRequest eighteenPodSets = POD.gpus(1);
        for (int podSets = 1; podSets < 18; podSets++) {
            eighteenPodSets = eighteenPodSets.andPods(1).gpus(1);
        }

        assertThat(submit(eighteenPodSets).outcome()).isEqualTo("FitsNoCluster");
    }

    private void workerWithBothModels() {
        worker("both").nodes(2, 8, "gpu: a100").nodes(2, 8, "gpu: h100");
    }
}
