package fairlead.e2e.scenarios;

import static fairlead.e2e.scenarios.Eventually.eventually;
import static fairlead.e2e.scenarios.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.protocol.PodFailure;
import fairlead.e2e.Alone;
import fairlead.e2e.Fleet;
import fairlead.e2e.Portable;
import fairlead.e2e.backend.Backend;
import fairlead.e2e.backend.ChartFleet;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** What only the charts, the images and real kubelets can show. */
@Portable
@EnabledIf(value = "isInstalledByChart", disabledReason = "it needs real nodes: make e2e-pods, e2e-kind or e2e-k3s")
class InstalledIT extends Scenario {
    static boolean isInstalledByChart() {
        return Backend.current().installsCharts();
    }

    @Test
    void whatAContainerPrintsIsReadFromTheHub() {
        tenant.open();
        Submitted job = tenant.submit(running("sums", "echo $((6 * 7)) from $HOSTNAME; exec sleep 600")
                .withPod(pod -> pod.setTerminationGracePeriodSeconds(1L)));
        String pod = job.awaitRunning().getMetadata().getName();

        eventually(() -> assertThat(cli().tryRun("logs", "sums").out()).contains("42 from " + pod));
    }

    @Test
    void theCauseOfAFailureAndItsLastLinesOutliveTheCopy() {
        tenant.open();

        Submitted job = tenant.submit(
                running("diverges", "echo loss is $((1 << 10)) >&2; exit 7").failing());

        job.awaitEnd("Failed");
        eventually(job::assertNowhere);
        assertThat(job.conditions().message(PodFailure.CONDITION))
                .containsPattern(
                        "on cluster worker1, container main of pod diverges-\\w+ on node \\S+ exited with code 7");
        eventually(() -> assertThat(cli().tryRun("logs", "diverges").out()).contains("loss is 1024"));
    }

    @Test
    void aContainerThatRunsOutOfMemoryIsNamedOnTheHub() {
        tenant.open();

        Submitted job = tenant.submit(running("greedy", "text=x; while :; do text=$text$text; done")
                .needing("memory", "32Mi")
                .failing());

        job.awaitEnd("Failed");
        eventually(
                () -> assertThat(job.conditions().message(PodFailure.CONDITION)).contains("exited with code 137"));
    }

    @Test
    void anImageThatCannotBePulledIsNamedOnTheHub() {
        tenant.open();
        String image = "127.0.0.1:1/trainer:1";

        Submitted job = tenant.submit(
                job("imageless").withPod(pod -> pod.getContainers().get(0).setImage(image)));

        eventually(
                () -> assertThat(job.conditions().message(PodFailure.CONDITION)).contains("cannot start", image));
    }

    @Test
    @Alone
    void anUpgradeReplacesFairleadsPodsAndNotAJobs(Fleet installed) {
        tenant.open();
        Submitted job = tenant.submit(job("steady"));
        job.awaitRunning();
        var charts = (ChartFleet) installed;
        List<String> managers = uids(charts.manager().pods());

        charts.install("--set=logFormat=json");

        eventually(() -> assertThat(uids(charts.manager().pods())).doesNotContainAnyElementsOf(managers));
        job.complete(1);
        assertThat(podsEverCreated()).isEqualTo(1);
    }

    @Test
    @Alone(onTheMachine = true)
    void anUninstallLeavesNothingBlockedAndCanBeUndone(Fleet installed) {
        tenant.open();
        Submitted deleted = tenant.submit(job("deleted"));
        Submitted steady = tenant.submit(job("steady"));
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
            // Each of these would meet a webhook, a conversion, a finalizer or an API that nothing serves.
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

    private Cli cli() {
        return Cli.on(fleet.hub()).in(tenant.name);
    }

    private static TestJob running(String name, String script) {
        return job(name).withPod(pod -> pod.getContainers().get(0).setCommand(List.of("sh", "-c", script)));
    }

    private static List<String> uids(List<Pod> pods) {
        return pods.stream().map(pod -> pod.getMetadata().getUid()).toList();
    }
}
