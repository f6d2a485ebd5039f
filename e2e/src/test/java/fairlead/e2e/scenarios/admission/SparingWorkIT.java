package fairlead.e2e.scenarios.admission;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.Tenant;
import fairlead.e2e.fixtures.TestJob;
import fairlead.e2e.harness.LongWait;
import fairlead.sandbox.Fleet;
import fairlead.sandbox.kubelet.PodScript;
import fairlead.sandbox.kubelet.SimulatedNode;
import io.fabric8.kubernetes.api.model.EnvFromSourceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Preemption that loses little: the choice of victim, min-runtime, the grace period, and the way back. */
class SparingWorkIT extends Scenario {
    private static final long HALF_AN_HOUR = 1800;

    @Test
    @Tag("slow")
    void theYoungerJobIsEvictedOnTheLaterClusterAndReturnsThere() {
        nodes.add("worker1", SimulatedNode.named("a").gpus(8));
        nodes.add("worker2", SimulatedNode.named("b").gpus(8));
        nodes.openQueue(100, "worker1", "worker2");
        tenant.allowPreemption();
        SubmittedJob old = tenant.submit(job("old").gpus(8));
        old.awaitCondition("PodsReady");
        SubmittedJob young = tenant.submit(job("young").gpus(8));
        young.awaitCondition("PodsReady");

        SubmittedJob urgent = tenant.submit(urgent().gpus(8));

        urgent.awaitRunning();
        assertThat(urgent.cluster()).isEqualTo("worker2");
        // The preemptor may have the room a moment before the victim is requeued, which counts its eviction.
        eventually(() -> assertThat(young.evictions()).containsExactly("Preempted"));

        tenant.editQueue("{stopPolicy: Hold}");
        young.awaitWaiting("Suspended", "stopPolicy");
        old.complete(1);
        urgent.complete(1);
        tenant.editQueue("{stopPolicy: None}");

        young.awaitRunning(2);
        assertThat(young.cluster()).isEqualTo("worker2");
    }

    @Test
    void aYoungJobIsPreemptedOnlyOnceItHasHadItsMinRuntime() {
        tenant.open(1, "worker1");
        tenant.allowPreemption();
        assertThat(tenant.tryKubectl(fleet.hub(), annotation("-5m")).err())
                .contains(Names.MIN_RUNTIME_ANNOTATION, "is negative");
        tenant.kubectl(annotation("1h"));
        SubmittedJob young = tenant.submit(job("young"));
        young.awaitRunning();
        Instant admitted = young.conditions().since("Admitted");

        SubmittedJob urgent = tenant.submit(urgent());
        urgent.awaitWaiting("WaitingForQuota", "It can preempt at " + admitted.plus(Duration.ofHours(1)));
        assertThat(young.conditions().has("Evicted")).isFalse();

        // However slow the machine is, the protection is now cut to a few more seconds.
        long seconds = Duration.between(admitted, Instant.now()).toSeconds() + 4;
        tenant.kubectl(annotation(seconds + "s"));

        urgent.awaitRunning();
        assertThat(young.conditions().since("Evicted")).isAfterOrEqualTo(admitted.plusSeconds(seconds));
    }

    @ParameterizedTest
    @ValueSource(strings = {"worker1", "hub"})
    @LongWait
    @Tag("slow")
    void aVictimKeepsItsPodItsConfigMapAndItsQuotaWhileItSavesACheckpoint(String where) {
        Fleet.Cluster cluster = where.equals("hub") ? fleet.hub() : worker1;
        if (cluster.equals(worker1)) {
            tenant.open(1, "worker1");
        } else {
            tenant.createQueue(1, "{}");
        }
        tenant.allowPreemption();
        tenant.kubectl("create", "configmap", "settings", "--from-literal=bucket=checkpoints");
        SubmittedJob victim = tenant.submit(slowToStop());
        eventually(() -> assertThat(victim.podsOn(cluster))
                .singleElement()
                .matches(pod -> pod.getStatus().getPhase().equals("Running")));

        SubmittedJob urgent = tenant.submit(urgent().brief());

        // The hold-up is stored after 8 s, and the agent deletes leftover pods after 15 s.
        victim.awaitCondition("WaitingForWorker");
        Instant patience = Instant.now().plusSeconds(12);
        eventually(() -> assertThat(Instant.now()).isAfter(patience));
        Pod saving = victim.podsOn(cluster).get(0);
        assertThat(saving.getMetadata().getDeletionGracePeriodSeconds()).isEqualTo(HALF_AN_HOUR);
        assertThat(saving.getStatus().getPhase()).isEqualTo("Running");
        assertThat(Tenant.read(cluster, "/api/v1/namespaces/%s/configmaps/settings".formatted(tenant.name)))
                .isNotEmpty();
        assertThat(urgent.conditions().reason("QuotaReserved")).isEqualTo("WaitingForPreemptedWorkloads");

        victim.setActive(false);
        tenant.tryKubectl(
                        cluster,
                        "annotate",
                        "--overwrite",
                        "pod",
                        saving.getMetadata().getName(),
                        PodScript.STOPS_AFTER + "=0s")
                .orThrow();
        urgent.awaitEnd("Complete");
        tenant.kubectl("delete", "job", "urgent", "--cascade=foreground");
    }

    private String[] annotation(String minRuntime) {
        return new String[] {
            "annotate", "--overwrite", "clusterqueue", tenant.name, Names.MIN_RUNTIME_ANNOTATION + "=" + minRuntime
        };
    }

    private TestJob urgent() {
        return job("urgent").labelled(Names.PRIORITY_CLASS_LABEL, tenant.name);
    }

    private static TestJob slowToStop() {
        return job("victim")
                .withPod(pod -> {
                    pod.setTerminationGracePeriodSeconds(HALF_AN_HOUR);
                    pod.getContainers()
                            .get(0)
                            .setEnvFrom(List.of(new EnvFromSourceBuilder()
                                    .withNewConfigMapRef("settings", false)
                                    .build()));
                })
                .with(job -> job.getSpec()
                        .getTemplate()
                        .getMetadata()
                        .getAnnotations()
                        .put(PodScript.STOPS_AFTER, PodScript.FOREVER));
    }
}
