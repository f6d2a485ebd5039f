package fairlead.e2e.scenarios.admission;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.harness.LongWait;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.kubelet.Kubelet;
import fairlead.sandbox.kubelet.SimulatedNode;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A job is not held up by what has gone wrong with other jobs, or with its own earlier attempts. */
class IndependentJobsIT extends Scenario {
    @Test
    @Tag("slow")
    void fourOfFiveUrgentJobsStartWhileOneVictimIsSlowToStop(Sandbox sandbox) {
        nodes.add("worker1", SimulatedNode.named("a").gpus(5));
        nodes.openQueue(5, "worker1");
        tenant.allowPreemption();
        List<SubmittedJob> small = IntStream.range(0, 5)
                .mapToObj(i -> tenant.submit(
                        job("small-" + i).gpus(1).withPod(pod -> pod.setTerminationGracePeriodSeconds(600L))))
                .toList();
        small.forEach(job -> job.awaitPods(1));
        SubmittedJob slow = small.get(2);
        Pod pod = slow.awaitRunning();
        Kubelet kubelet = sandbox.worker("worker1").kubelet();
        kubelet.hold(pod);
        afterwards(() -> kubelet.release(pod));

        List<SubmittedJob> urgent = IntStream.range(0, 5)
                .mapToObj(i ->
                        tenant.submit(job("urgent-" + i).gpus(1).labelled(Names.PRIORITY_CLASS_LABEL, tenant.name)))
                .toList();

        eventually(() -> assertThat(urgent)
                .filteredOn(job -> job.runningPods().size() == 1)
                .hasSize(4));
        SubmittedJob last = urgent.stream()
                .filter(job -> job.cluster().isEmpty())
                .findFirst()
                .orElseThrow();
        last.awaitWaiting(
                "WaitingForPreemptedWorkloads",
                "stopped: Workload %s/%s. What".formatted(tenant.name, slow.workloadName()));
        kubelet.release(pod);
        last.awaitPods(1);
    }

    @Test
    @Tag("slow")
    void aMendedJobRunsOnTheOnlyClusterWithGpusThoughASweepHasJustFailedThere() {
        nodes.add("worker1", SimulatedNode.named("gpu").gpus(8));
        nodes.add("worker2", SimulatedNode.named("cpu"));
        nodes.openQueue(100, "worker1", "worker2");
        IntStream.range(0, 6)
                .mapToObj(i -> tenant.submit(job("typo-" + i).gpus(1).failing()))
                .toList()
                .forEach(job -> job.awaitCondition("Finished"));

        SubmittedJob mended = tenant.submit(job("mended").gpus(1).brief());
        SubmittedJob portable = tenant.submit(job("portable").brief());

        assertThat(mended.awaitEnd("Complete").cluster()).isEqualTo("worker1");
        assertThat(portable.awaitEnd("Complete").cluster()).isEqualTo("worker2");
    }

    @Test
    @LongWait
    @Tag("slow")
    void aJobThatAWorkerHasRefusedIsNotSentAgainAndEvictsOthersOnceItsCauseIsMended() {
        tenant.open(1, "worker1");
        tenant.allowPreemption();
        Runnable mend = deny(worker1, "object.metadata.name == 'urgent'", "not allowed yet");
        SubmittedJob routine = tenant.submit(job("routine"));
        routine.awaitRunning();
        SubmittedJob urgent = tenant.submit(job("urgent").labelled(Names.PRIORITY_CLASS_LABEL, tenant.name));
        urgent.awaitWaiting("FitsNoCluster", "not allowed yet");
        routine.awaitRunning(2);

        mend.run();

        urgent.awaitRunning(2);
        assertThat(urgent.evictions()).containsExactly("RejectedByWorker");
        eventually(() -> assertThat(routine.evictions()).hasSize(2).containsOnly("Preempted"));
    }
}
