package fairlead.e2e.scenarios.faults;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Conditions;
import fairlead.e2e.fixtures.CustomJob;
import fairlead.e2e.fixtures.KindExample;
import fairlead.e2e.fixtures.KindScenario;
import fairlead.e2e.fixtures.Manifest;
import fairlead.e2e.fixtures.QueuedJob;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.TestJob;
import fairlead.e2e.harness.Heavy;
import fairlead.e2e.harness.LongWait;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.kubelet.Kubelet;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** One pod of a job stays Terminating, as it does on a node that has died. */
class DeadNodeIT extends KindScenario {
    private final List<Runnable> revivals = new ArrayList<>();

    @AfterEach
    void theNodesReturn() {
        revivals.forEach(Runnable::run);
    }

    @ParameterizedTest
    @ValueSource(strings = {"worker1", "hub"})
    @LongWait
    @Tag("slow")
    void aDeletedJobGivesBackTheQuotaOfItsOtherPodsAndNamesTheRemedy(String where) {
        Fleet.Cluster cluster = where.equals("hub") ? fleet.hub() : worker1;
        if (cluster.equals(worker1)) {
            tenant.open(3, "worker1");
        } else {
            tenant.createQueue(3, "{}");
        }
        SubmittedJob job = tenant.submit(quickToStop("wide").pods(3));
        Pod stuck = holdOneOf(cluster, job, 3);

        tenant.kubectl("delete", "job", "wide");

        eventually(() -> assertThat(cpusInUse()).isEqualTo("1"));
        tenant.submit(job("next").pods(2).brief()).awaitEnd("Complete");
        job.awaitCondition("StopOverdue");
        String message = job.conditions().message("StopOverdue");
        assertThat(message)
                .contains(stuck.getMetadata().getName() + " on node "
                        + stuck.getSpec().getNodeName());
        eventually(() -> assertThat(tenant.kubectl("get", "events", "--field-selector=type=Warning,reason=StopOverdue"))
                .contains("workload/" + job.workloadName()));

        applyRemedy(cluster, job);

        eventually(() -> assertThat(job.workload().isMissingNode()).isTrue());
        eventually(() -> assertThat(cpusInUse()).isEqualTo("0"));
        tenant.kubectl("delete", "job", "next", "--cascade=foreground");
    }

    @Test
    @LongWait
    void aPreemptorLooksElsewhereAndTheVictimDoesNotRunBesideItsLastPod() {
        tenant.open(4, "worker1");
        tenant.allowPreemption();
        SubmittedJob bystander = tenant.submit(job("bystander"));
        bystander.awaitPods(1);
        SubmittedJob victim = tenant.submit(quickToStop("victim").pods(3));
        Pod stuck = holdOneOf(worker1, victim, 3);

        SubmittedJob urgent = tenant.submit(job("urgent").pods(3).labelled(Names.PRIORITY_CLASS_LABEL, tenant.name));

        urgent.awaitPods(3);
        victim.awaitEvent("StopOverdue", stuck.getMetadata().getName());
        eventually(() -> assertThat(bystander.evictions()).containsExactly("Preempted"));
        tenant.kubectl("delete", "job", "urgent");
        bystander.awaitRunning(2);
        tenant.kubectl("delete", "job", "bystander");
        eventually(() -> assertThat(cpusInUse()).isEqualTo("1"));
        assertThat(victim.evictions()).isEmpty();
        assertThat(victim.podsOn(worker1)).hasSize(1);

        applyRemedy(worker1, victim);

        victim.awaitRunning(2);
        assertThat(victim.conditions().has("StopOverdue")).isFalse();
        tenant.kubectl("delete", "job", "victim");
    }

    @ParameterizedTest
    @ValueSource(strings = {"worker1", "hub"})
    @Heavy
    @Tag("slow")
    void everyKindKeepsTheQuotaOfOnlyItsLastPod(String where) {
        boolean onHub = where.equals("hub");
        Fleet.Cluster cluster = onHub ? fleet.hub() : worker1;
        if (onHub) {
            openHubLocalQueue();
        } else {
            openQueueTo("worker1");
        }
        Map<KindExample, CustomJob> jobs = submitAll(
                onHub ? Stream.of(KindExample.JOB_SET, KindExample.PYTORCH) : Stream.of(KindExample.values()),
                Manifest::runningForever);
        jobs.forEach((example, job) ->
                hold(cluster, job.awaitRunning(cluster, 1, example.podSets).get(0)));

        jobs.values().forEach(job -> job.setActive(false));

        jobs.values()
                .forEach(job -> eventually(() -> {
                    JsonNode status = job.workload().path("status");
                    assertThat(sum(status.at("/admission/podSetAssignments")) - sum(status.path("reclaimablePods")))
                            .as("pods that %s is charged for; Workload: %s", job.name(), status)
                            .isOne();
                    assertThat(Conditions.of(status).isTrue("QuotaReserved")).isTrue();
                }));
    }

    private static TestJob quickToStop(String name) {
        return job(name).withPod(pod -> pod.setTerminationGracePeriodSeconds(1L));
    }

    private Pod holdOneOf(Fleet.Cluster cluster, SubmittedJob job, int pods) {
        eventually(() -> assertThat(job.podsOn(cluster))
                .filteredOn(pod -> "Running".equals(pod.getStatus().getPhase()))
                .hasSize(pods));
        Pod pod = job.podsOn(cluster).get(0);
        hold(cluster, pod);
        return pod;
    }

    private void hold(Fleet.Cluster cluster, Pod pod) {
        Kubelet kubelet = cluster.equals(worker1) ? sandbox.worker("worker1").kubelet() : sandbox.hubKubelet();
        kubelet.hold(pod);
        revivals.add(() -> kubelet.release(pod));
    }

    /** Runs the kubectl command that the Workload's message gives as the remedy. */
    private static void applyRemedy(Fleet.Cluster cluster, QueuedJob job) {
        String command = job.conditions().message("StopOverdue").split("kubectl ", -1)[1];
        cluster.kubectl(command.split(" ", -1));
    }

    private String cpusInUse() {
        return Json.text(tenant.clusterQueueStatus().at("/flavorsUsage/0/resources/0/total"));
    }

    private static int sum(JsonNode podSets) {
        return podSets.valueStream()
                .mapToInt(podSet -> podSet.path("count").asInt(0))
                .sum();
    }
}
