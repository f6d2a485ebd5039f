package fairlead.manager.core.scenarios.admission;

import static fairlead.manager.Manifests.yaml;
import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.next;
import static fairlead.manager.core.harness.Samples.report;
import static fairlead.manager.core.harness.Samples.running;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.HubTypes;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.KindSupport;
import fairlead.manager.Manifests;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReclaimablePodsTest extends CoreFixture {
    private FakeAgent worker;

    @BeforeEach
    void thereIsQuotaForEight() {
        setQuota(8);
        worker = connect("worker1");
    }

    @Test
    void podsThatWillNotBeReplacedGiveTheirQuotaToTheNextJob() {
        var attempt = submit(gang("train", 4, 2, "spec: {completions: 6}"));
        submit(gang("second", 1, 4));
        worker.say(running(attempt, "{active: 3, ready: 3, succeeded: 3}"));
        assertThat(whyWaits("second").reason()).isEqualTo("WaitingForQuota");

        worker.say(running(attempt, "{active: 2, ready: 2, succeeded: 4}"));
        pass(Duration.ofSeconds(3));

        assertThat(workload().at("/status/reclaimablePods")).containsExactly(yaml("{name: main, count: 2}"));
        assertThat(clusterOf("second")).isEqualTo("worker1");
        assertThat(statusOf(HubTypes.CLUSTER_QUEUE, "fleet")
                        .at("/flavorsUsage/0/resources/0/total")
                        .asString())
                .isEqualTo("8");
    }

    @Test
    void theNextAttemptIsChargedForThePodsThatAreLeft() {
        var attempt = submit(gang("train", 4, 2, "spec: {completions: 4}"));
        worker.say(running(attempt, "{active: 1, ready: 1, succeeded: 3}"));
        pass(Duration.ofSeconds(3));
        assertThat(workload().at("/status/reclaimablePods")).hasSize(1);

        worker.say(report(attempt, Phase.GONE));
        worker.say(running(next(attempt), "{active: 1, succeeded: 3}"));
        submit(gang("second", 1, 6));
        submit(gang("third", 1, 1));

        assertThat(whyWaits("third").reason()).isEqualTo("WaitingForQuota");
        assertThat(clusterOf("second")).isEqualTo("worker1");
        assertThat(workload().at("/status/reclaimablePods")).isEmpty();
    }

    @Test
    void aJobSetGivesBackTheJobsThatHaveSucceeded() {
        worker.inventory(KindSupport.serving(JobKinds.BUILT_IN.names()));
        var attempt = submit(Manifests.job("jobset.x-k8s.io/jobset", """
                {suspend: true, managedBy: kueue.x-k8s.io/multikueue,
                 replicatedJobs: [{name: shards, replicas: 2, template: {spec: {template: POD}}}]}"""));

        worker.say(running(attempt, "replicatedJobsStatus: [{name: shards, ready: 1, succeeded: 1}]"));
        pass(Duration.ofSeconds(3));

        assertThat(workload().at("/status/reclaimablePods")).containsExactly(yaml("{name: shards, count: 1}"));
    }

    @Test
    void aJobOnTheHubGivesBackThePodsThatHaveSucceeded() {
        editQueue("spec: {admissionChecksStrategy: null}");
        submit(gang("train", 4, 2, "spec: {completions: 4, managedBy: null}"));

        editJob("status: {active: 1, succeeded: 3}");
        pass(Duration.ofSeconds(3));

        assertThat(workload().at("/status/reclaimablePods")).containsExactly(yaml("{name: main, count: 3}"));
    }
}
