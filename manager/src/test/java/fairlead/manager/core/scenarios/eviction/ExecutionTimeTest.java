package fairlead.manager.core.scenarios.eviction;

import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.next;
import static fairlead.manager.core.harness.Samples.report;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ExecutionTimeTest extends CoreFixture {
    private static final String LIMITED = "metadata: {labels: {kueue.x-k8s.io/max-exec-time-seconds: '100'}}";

    @Test
    void aJobIsDeactivatedWhenItsTimeIsUpAndWaitingDoesNotCount() {
        var attempt = submit(gang("train", 1, 8, LIMITED));
        pass(Duration.ofSeconds(50));
        var worker = connect("worker1");
        worker.say(report(attempt, Phase.RUNNING));

        assertStopsAfter(100, worker);
        assertThat(workload().at("/spec/maximumExecutionTimeSeconds").asInt()).isEqualTo(100);
        assertThat(workload().at("/spec/active").asBoolean(true)).isFalse();
        assertThat(workloadConditions().reason("Evicted")).isEqualTo("DeactivatedDueToMaximumExecutionTimeExceeded");
    }

    @Test
    void earlierAttemptsCount() {
        var attempt = submit(gang("train", 1, 8, LIMITED));
        var worker = connect("worker1");
        pass(Duration.ofSeconds(30));
        worker.say(report(attempt, Phase.GONE));
        assertThat(workload().at("/status/accumulatedPastExecutionTimeSeconds").asInt())
                .isEqualTo(30);

        worker.say(report(next(attempt), Phase.RUNNING));

        assertStopsAfter(70, worker);
    }

    @Test
    void theClockRunsOnWhileNoManagerDoes() {
        var attempt = submit(gang("train", 1, 8, LIMITED));
        connect("worker1").say(report(attempt, Phase.RUNNING));

        restartManagerAfter(Duration.ofSeconds(60));

        assertStopsAfter(40, connect("worker1", report(attempt, Phase.RUNNING)));
    }

    @Test
    void aJobThatEndedDuringAnOutageKeepsItsResult() {
        var attempt = submit(gang("train", 1, 8, LIMITED));
        connect("worker1").say(report(attempt, Phase.RUNNING));

        restartManagerAfter(Duration.ofHours(1));
        connect("worker1", report(attempt, Phase.ENDED));

        assertThat(workloadConditions().reason("Finished")).isEqualTo("Succeeded");
    }

    @Test
    void aJobThatIsActivatedAgainHasAllItsTime() {
        var attempt = submit(gang("train", 1, 8, LIMITED));
        var worker = connect("worker1");
        pass(Duration.ofSeconds(100));
        worker.say(report(attempt, Phase.GONE));
        assertThat(whyWaits("train").message()).startsWith("The job has run for its maximum of 100 seconds.");

        worker.received.clear();
        editWorkload("spec: {active: true}");
        worker.say(report(next(attempt), Phase.RUNNING));

        assertStopsAfter(100, worker);
    }

    @Test
    void onTheHubTheJobIsSuspended() {
        editQueue("spec: {admissionChecksStrategy: null}");
        submit(gang("train", 1, 8, LIMITED, "spec: {managedBy: null}"));

        pass(Duration.ofSeconds(99));
        assertThat(job().at("/spec/suspend").asBoolean()).isFalse();
        pass(Duration.ofSeconds(1));
        assertThat(job().at("/spec/suspend").asBoolean()).isTrue();
    }

    private void assertStopsAfter(int seconds, FakeAgent worker) {
        pass(Duration.ofSeconds(seconds - 1));
        assertThat(worker.removals()).isEmpty();
        pass(Duration.ofSeconds(1));
        assertThat(worker.removals()).hasSize(1);
    }
}
