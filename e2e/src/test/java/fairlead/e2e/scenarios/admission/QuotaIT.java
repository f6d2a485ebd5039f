package fairlead.e2e.scenarios.admission;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.e2e.fixtures.Manifest;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.fixtures.TestJob;
import fairlead.e2e.harness.Portable;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs that hold less quota than they ask for, or hold it for a limited time. */
@Portable
class QuotaIT extends Scenario {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPartlyAdmittedJobRunsAsManyPodsAsFitAndCompletes(boolean fewerCompletions) {
        tenant.open(3, "worker1");
        SubmittedJob job = tenant.submit(twoToFivePods()
                .annotated(Names.EQUAL_COMPLETIONS_ANNOTATION, Boolean.toString(fewerCompletions))
                .with(it -> it.getSpec().setCompletionMode("Indexed")));

        List<Pod> pods = job.awaitPods(3);
        assertThat(job.workload()
                        .at("/status/admission/podSetAssignments/0/count")
                        .asInt(0))
                .isEqualTo(3);
        assertThat(job.on(worker1).getSpec().getParallelism()).isEqualTo(3);
        pods.forEach(pod -> worker1.endPod(pod, 0));
        if (!fewerCompletions) {
            job.awaitPods(2).forEach(pod -> worker1.endPod(pod, 0));
        }

        job.awaitEnd("Complete");
        int completions = fewerCompletions ? 3 : 5;
        assertThat(job.onHub().getStatus().getSucceeded()).isEqualTo(completions);
        assertThat(podsEverCreated()).isEqualTo(completions);
    }

    @Test
    void aJobPartlyAdmittedOnTheHubGetsItsSizeBackWhenItIsStopped() {
        tenant.createQueue(3, "{}");
        SubmittedJob job = tenant.submit(twoToFivePods());

        eventually(() -> assertThat(job.onHub().getStatus().getReady()).isEqualTo(3));
        assertThat(job.onHub().getSpec().getParallelism()).isEqualTo(3);
        assertThat(job.podSets()).isEqualTo("main=5");
        assertThat(job.conditions().has("Evicted")).isFalse();

        job.setActive(false);

        job.awaitWaiting("Deactivated", "spec.active");
        eventually(() -> {
            assertThat(job.onHub().getSpec().getParallelism()).isEqualTo(5);
            assertThat(job.podsOn(fleet.hub())).isEmpty();
        });
    }

    @Test
    void podsThatHaveSucceededGiveTheirQuotaToTheNextJob() {
        tenant.open(2, "worker1");
        SubmittedJob first = tenant.submit(job("first").pods(2));
        List<Pod> pods = first.awaitPods(2);
        SubmittedJob next = tenant.submit(job("next"));
        next.awaitWaiting("WaitingForQuota", "has 0 unused");

        worker1.endPod(pods.get(0), 0);

        next.awaitRunning();
        assertThat(first.workload().at("/status/reclaimablePods"))
                .isEqualTo(Manifest.parse("[{name: main, count: 1}]"));
        assertThat(first.runningPods())
                .extracting(pod -> pod.getMetadata().getUid())
                .containsExactly(pods.get(1).getMetadata().getUid());
    }

    @Test
    void aJobIsDeactivatedAfterItsMaximumExecutionTime() {
        tenant.open();

        SubmittedJob job = tenant.submit(job("endless").labelled(Names.MAX_EXECUTION_LABEL, "5"));

        job.awaitWaiting("Deactivated", "has run for its maximum of 5 seconds");
        assertThat(job.conditions().reason("Evicted")).isEqualTo("DeactivatedDueToMaximumExecutionTimeExceeded");
        assertThat(job.workload().at("/spec/active").asBoolean(true)).isFalse();
        assertThat(job.onHub().getSpec().getSuspend()).isTrue();
        job.assertNowhere();
    }

    @Test
    void aDrainedQueueStopsItsJobsUntilItIsOpenAgain() {
        tenant.open();
        SubmittedJob job = tenant.submit(job("train"));
        job.awaitPods(1);

        tenant.editQueue("{stopPolicy: HoldAndDrain}");

        eventually(() -> assertThat(job.evictions()).containsExactly("ClusterQueueStopped"));
        job.assertNowhere();
        tenant.editQueue("{stopPolicy: None}");
        job.awaitRunning(2);
    }

    private static TestJob twoToFivePods() {
        return job("elastic").pods(5).annotated(Names.MIN_PARALLELISM_ANNOTATION, "2");
    }
}
