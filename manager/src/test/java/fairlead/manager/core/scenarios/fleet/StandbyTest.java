package fairlead.manager.core.scenarios.fleet;

import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.node;
import static fairlead.manager.core.harness.Samples.report;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.manager.Manifests;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A manager that has followed the hub for a while before it gets the Lease. */
class StandbyTest extends CoreFixture {
    private static final int JOBS = 200;

    @Test
    void aLongQueueCostsATakeoverNoTurnAndNoWrite() {
        connect("worker1").has(List.of(node("n1", 1, "")));
        IntStream.range(0, JOBS).forEach(i -> submit(gang("job-" + i, 1, 8)));
        pass(Duration.ofSeconds(10));
        restartAsStandby();
        int turnsAsStandby = turnsBehind();
        writes().clear();

        takeOver();
        FakeAgent agent = connect("worker1");

        assertThat(turnsAsStandby).isPositive();
        assertThat(turnsBehind()).isEqualTo(turnsAsStandby);
        assertThat(agent.assigned()).hasSize(1);
        assertThat(clusterOf("job-0")).isEqualTo("worker1");
        assertThat(writes())
                .filteredOn(write -> write.type().equals(HubTypes.WORKLOAD))
                .hasSize(1);
    }

    @Test
    void aStandbyDoesNothingAndTakesTheStepsThatWereDueOnceItLeads() {
        restartAsStandby();
        effects().clear();
        storeAll(List.of(new Change.Stored(Manifests.JOB.type(), gang("train", 1, 8))));
        editQueue("spec: {queueingStrategy: StrictFIFO}");
        pass(Duration.ofMinutes(20));
        assertThat(effects()).isEmpty();

        takeOver();

        assertThat(connect("worker1").assigned()).hasSize(1);
    }

    @Test
    void theQuotaOfRunningJobsIsCountedBeforeTheirWorkerReports() {
        setQuota(8);
        Attempt running = submit(gang("running", 1, 8));
        connect("worker1").say(report(running, Phase.RUNNING));
        submit(gang("next", 1, 8));
        restartAsStandby();

        takeOver();

        assertThat(connect("worker2").assigned()).isEmpty();
        assertThat(whyWaits("next").reason()).isEqualTo("WaitingForQuota");
    }

    @Test
    void aBackoffThatEndsAfterTheTakeoverWakesItsJob() {
        submit(gang("train", 1, 8));
        editWorkload("status: {requeueState: {count: 1, requeueAt: '%s'}}".formatted(now().plusSeconds(120)));
        pass(Duration.ofSeconds(10));
        restartAsStandby();
        takeOver();
        FakeAgent agent = connect("worker1");
        assertThat(agent.assigned()).isEmpty();

        pass(Duration.ofMinutes(2));

        assertThat(agent.assigned()).hasSize(1);
    }

    @Test
    void whatTheLeaderLearnsOfAWorkerReachesAStandbyThatStartedEarlier() {
        restartAsStandby();
        edit(HubTypes.WORKER_CLUSTER, ObjectKey.cluster("worker1"), "status: {clusterId: the-real-one}");

        takeOver();

        assertThat(Json.text(statusOf("worker1").path("clusterId"))).isEqualTo("the-real-one");
    }
}
