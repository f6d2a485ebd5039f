package fairlead.e2e.scenarios.operations;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.e2e.backend.ChartFleet;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.harness.Exclusive;
import fairlead.e2e.harness.OnRealNodes;
import fairlead.sandbox.Fleet;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Helm upgrades and removes the charts under running jobs. */
@OnRealNodes
class InstalledIT extends Scenario {
    @Test
    @Exclusive
    void anUpgradeReplacesFairleadsPodsAndNotAJobs(Fleet installed) {
        tenant.open();
        SubmittedJob job = tenant.submit(job("steady"));
        job.awaitRunning();
        var charts = (ChartFleet) installed;
        List<String> managers = uids(charts.manager().pods());

        charts.install("--set=logFormat=json");

        eventually(() -> assertThat(uids(charts.manager().pods())).doesNotContainAnyElementsOf(managers));
        job.complete(1);
        assertThat(podsEverCreated()).isEqualTo(1);
    }

    @Test
    @Exclusive(onTheMachine = true)
    void anUninstallLeavesNothingBlockedAndCanBeUndone(Fleet installed) {
        tenant.open();
        SubmittedJob deleted = tenant.submit(job("deleted"));
        SubmittedJob steady = tenant.submit(job("steady"));
        deleted.awaitRunning();
        steady.awaitRunning();
        var charts = (ChartFleet) installed;

        charts.uninstall();
        try {
            assertThat(fleet.hub()
                            .kubectl("get", "mutatingwebhookconfigurations,validatingwebhookconfigurations", "-oname"))
                    .doesNotContain("fairlead");
            assertThat(fleet.hub().kubectl("get", "apiservices", "-o=jsonpath={..service.name}"))
                    .doesNotContain("fairlead");
            // Each of these requests would fail on a webhook, a conversion, a finalizer or an API that the uninstall
            // left behind.
            tenant.submit(job("unqueued").with(it -> it.getSpec().setSuspend(true)));
            tenant.kubectl("delete", "job", "unqueued");
            tenant.kubectl("get", "workloads.v1beta1.kueue.x-k8s.io");
            tenant.kubectl("delete", "job", "deleted", "--cascade=foreground", "--timeout=60s");
            eventually(() -> assertThat(tenant.workloads()).hasSize(1));
            fleet.hub().kubectl("create", "namespace", "passing");
            fleet.hub().kubectl("delete", "namespace", "passing", "--timeout=60s");
            assertThat(steady.runningPods()).hasSize(1);
            // No hub knows of this copy any more.
            tenant.tryKubectl(worker1, "delete", "job", "deleted").orThrow();
        } finally {
            charts.install();
        }

        steady.complete(1);
        assertThat(podsEverCreated()).isEqualTo(2);
    }

    private static List<String> uids(List<Pod> pods) {
        return pods.stream().map(pod -> pod.getMetadata().getUid()).toList();
    }
}
