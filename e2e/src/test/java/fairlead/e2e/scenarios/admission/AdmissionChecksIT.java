package fairlead.e2e.scenarios.admission;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.e2e.fixtures.AdmissionCheckController;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.harness.Portable;
import fairlead.sandbox.fleet.Sandbox;
import io.fabric8.kubernetes.api.model.Pod;
import org.junit.jupiter.api.Test;

/** Admission checks of another controller, which come between reserving quota and choosing the cluster. */
class AdmissionChecksIT extends Scenario {
    @Test
    void noPodStartsWhileACheckIsPendingAndItsUpdatesDecideTheCluster(Sandbox sandbox) {
        tenant.open();
        AdmissionCheckController budget = AdmissionCheckController.addTo(tenant);
        SubmittedJob job = tenant.submit(job("checked"));

        budget.awaitAsked(job);
        eventually(() -> assertThat(
                        tenant.clusterQueueStatus().path("reservingWorkloads").asInt(0))
                .isEqualTo(1));
        assertThat(tenant.clusterQueueStatus().path("admittedWorkloads").asInt(-1))
                .isZero();
        assertThat(job.cluster()).isEmpty();
        job.assertNowhere();
        assertThat(podsEverCreated(sandbox)).isZero();

        budget.answer(
                job,
                "Ready",
                "message: paid, podSetUpdates: [{name: main, labels: {account: a7}, nodeSelector: {kubernetes.io/arch: arm64}}]");

        Pod pod = job.awaitRunning();
        assertThat(job.cluster()).isEqualTo("worker2");
        assertThat(pod.getSpec().getNodeName()).isEqualTo("arm-1");
        assertThat(pod.getMetadata().getLabels()).containsEntry("account", "a7");
    }

    @Test
    @Portable
    void retryStopsARunningJobAndRejectedDeactivatesIt() {
        tenant.open();
        AdmissionCheckController budget = AdmissionCheckController.addTo(tenant);
        SubmittedJob job = tenant.submit(job("checked"));
        budget.awaitAsked(job);
        budget.answer(job, "Ready", "message: paid");
        job.awaitRunning();

        budget.answer(job, "Retry", "message: recounting");
        budget.awaitAsked(job);
        job.assertNowhere();
        eventually(() -> assertThat(job.evictions()).containsExactly("AdmissionCheck"));

        budget.answer(job, "Rejected", "message: over budget");
        eventually(() -> {
            assertThat(job.workload().at("/spec/active").asBoolean(true)).isFalse();
            assertThat(job.workload().at("/status/admission").isMissingNode())
                    .as("it holds no quota")
                    .isTrue();
            assertThat(job.conditions().message("QuotaReserved")).contains(budget.name(), "over budget");
        });
        job.assertNowhere();
    }
}
