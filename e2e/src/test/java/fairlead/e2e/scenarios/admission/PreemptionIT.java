package fairlead.e2e.scenarios.admission;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.Tenant;
import fairlead.e2e.fixtures.TestJob;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.kubelet.SimulatedNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Preemption by priority and by reclaiming quota, without fair sharing. */
class PreemptionIT extends Scenario {
    @Test
    @Tag("slow")
    void aTeamBorrowsWithinTheLimitsAndTheLenderReclaims() {
        openOnSixteenGpus("vision", "speech");
        applyExample("cohort");
        List<SubmittedJob> vision =
                Stream.of("vision-1", "vision-2", "vision-3").map(this::find).toList();

        eventually(() -> {
            assertThat(gpus("vision")).containsEntry("total", "8").containsEntry("borrowed", "4");
            assertThat(vision).extracting(job -> job.runningPods().size()).containsExactlyInAnyOrder(1, 1, 0);
            assertThat(vision)
                    .extracting(job -> job.conditions().reason("QuotaReserved"))
                    .containsOnlyOnce("WaitingForQuota");
        });
        tenant.submit(job("eleven")
                        .labelled(Names.QUEUE_LABEL, "speech")
                        .pods(11)
                        .withPod(pod -> pod.setContainers(List.of(TestJob.container("main", "nvidia.com/gpu", "1")))))
                .awaitWaiting("ExceedsMaxQuota", "10");

        applyExample("cohort-reclaim");

        find("transcribe").awaitPods(2);
        assertThat(vision).extracting(job -> job.runningPods().size()).containsExactlyInAnyOrder(1, 0, 0);
        assertThat(vision)
                .extracting(job -> job.conditions().reason("Preempted"))
                .containsExactlyInAnyOrder("InCohortReclamation", "", "");
        eventually(() -> {
            assertThat(gpus("vision")).containsEntry("total", "4").containsEntry("borrowed", "0");
            assertThat(gpus("speech")).containsEntry("total", "8").containsEntry("borrowed", "0");
        });
    }

    @Test
    void anUrgentJobTakesTheQuotaOfARoutineOneWhichRunsAfterIt() {
        openOnSixteenGpus("models");
        applyExample("priorities");
        SubmittedJob routine = find("retrain");
        routine.awaitPods(2);

        applyExample("priorities-urgent");

        SubmittedJob urgent = find("hotfix");
        urgent.awaitRunning();
        routine.assertNowhere();
        assertThat(routine.conditions().reason("Preempted")).isEqualTo("InClusterQueue");
        routine.awaitEvent("Preempted", urgent.workloadName());
        urgent.complete(1);
        routine.awaitRunning(2);
    }

    @Test
    void roomIsFreedOnOneClusterOnlyAndOnNoneWhileAnotherHasIt() {
        nodes.add("worker1", SimulatedNode.named("a").gpus(8));
        nodes.add("worker2", SimulatedNode.named("b").gpus(8));
        nodes.openQueue(100, "worker1", "worker2");
        tenant.allowPreemption();
        List<SubmittedJob> routine = new ArrayList<>(List.of(running("low-a"), running("low-b")));
        assertThat(routine).extracting(SubmittedJob::cluster).containsOnly("worker1");

        SubmittedJob first = tenant.submit(urgent("first"));
        first.complete(1);
        assertThat(first.cluster()).isEqualTo("worker2");
        assertThat(routine).noneMatch(job -> job.conditions().has("Evicted"));

        routine.addAll(List.of(running("low-c"), running("low-d")));
        Map<String, List<SubmittedJob>> byCluster =
                routine.stream().collect(Collectors.groupingBy(SubmittedJob::cluster));
        SubmittedJob second = tenant.submit(urgent("second"));
        second.awaitRunning();

        List<SubmittedJob> victims = byCluster.remove(second.cluster());
        assertThat(victims).hasSize(2).allSatisfy(victim -> {
            eventually(() -> assertThat(victim.evictions()).containsExactly("Preempted"));
            victim.assertNowhere();
        });
        String spared = byCluster.keySet().iterator().next();
        assertThat(byCluster.get(spared))
                .hasSize(2)
                .noneMatch(job -> job.conditions().has("Evicted"));
        byCluster.get(spared).forEach(job -> job.complete(1));
        for (SubmittedJob victim : victims) {
            victim.awaitRunning(2);
            assertThat(victim.cluster()).isEqualTo(spared);
        }
    }

    private SubmittedJob running(String name) {
        SubmittedJob job = tenant.submit(job(name).gpus(4));
        job.awaitPods(1);
        return job;
    }

    private TestJob urgent(String name) {
        return job(name).gpus(8).labelled(Names.PRIORITY_CLASS_LABEL, tenant.name);
    }

    /** The nodes have more GPUs than the example's quota, so that only quota decides. */
    private void openOnSixteenGpus(String... exampleQueues) {
        nodes.add("worker1", SimulatedNode.named("a").gpus(16));
        nodes.openQueue(100, "worker1");
        afterwards(() -> Stream.of(exampleQueues)
                .forEach(queue -> fleet.hub().client().raw(Tenant.KUEUE + "/clusterqueues/" + queue, "DELETE", null)));
    }

    /** With the tenant's namespace, flavor and check in place of those of {@code examples/queues.yaml}. */
    private void applyExample(String name) {
        tenant.apply(Disk.read(Build.current().file("examples/queueing/" + name + ".yaml"))
                .replace("namespace: default", "namespace: NAME")
                .replaceAll("name: (any-node|dispatch)", "name: NAME"));
    }

    private SubmittedJob find(String name) {
        return SubmittedJob.find(fleet, tenant.name, name);
    }

    private Map<String, String> gpus(String queue) {
        return Json.strings(Tenant.read(fleet.hub(), Tenant.KUEUE + "/clusterqueues/" + queue)
                .at("/status/flavorsUsage/0/resources/0"));
    }
}
