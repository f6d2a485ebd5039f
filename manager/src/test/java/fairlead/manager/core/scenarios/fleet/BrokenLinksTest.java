package fairlead.manager.core.scenarios.fleet;

import static fairlead.manager.core.harness.Samples.report;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Problem;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.manager.core.Event;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import fairlead.manager.core.workers.Probe;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** worker1 runs the job while its link, or the manager, comes and goes. */
class BrokenLinksTest extends CoreFixture {
    private static final Duration PAST_THE_TIMEOUT = Duration.ofMinutes(16);
    private static final String DELETED = "metadata: {deletionTimestamp: '2030-01-01T12:00:10Z'}";

    private FakeAgent first;
    private FakeAgent second;
    private Attempt attempt;

    @BeforeEach
    void aJobRunsOnTheFirstWorker() {
        // Under the default policy no timer could move the job, whatever the clock said.
        editQueue("metadata: {annotations: {fairlead.dev/on-worker-lost: Requeue}}");
        first = connect("worker1");
        second = connect("worker2");
        attempt = submit();
        first.say(report(attempt, Phase.RUNNING));
        pass(Duration.ofSeconds(5));
    }

    @Test
    void aShortDropLeavesAJobAloneThatIsOlderThanTheTimeout() {
        pass(PAST_THE_TIMEOUT);

        first.hangUp();
        pass(Duration.ofSeconds(2));

        assertThatTheJobGoesOn();
    }

    @Test
    void aManagerThatWasAwayForLongerThanTheTimeoutRestartsNothingWhicheverWorkerIsBackFirst() {
        first.hangUp();
        second.hangUp();
        pass(PAST_THE_TIMEOUT);

        restartManager();
        second = connect("worker2");
        pass(Duration.ofMinutes(1));

        assertThatTheJobGoesOn();
    }

    @Test
    void aNewLeaderFailsOverFromAWorkerThatItNeverReachedAndSaysWhy() {
        restartManager();
        second = connect("worker2");
        tell(new Event.Probed("worker1", Probe.KUBECONFIG, false, new Problem("Unreachable", "No way in.")));

        pass(PAST_THE_TIMEOUT);

        assertThat(second.assigned()).containsExactly(new Attempt(attempt.workloadUid(), 2));
        assertThat(workloadConditions().message("Evicted")).contains("(Unreachable)");
    }

    @Test
    void aJobEvictedWhileItsWorkerIsAwayIsStoppedOnItsReturnToANewLeader() {
        first.hangUp();
        editWorkload("spec: {active: false}");

        assertThatANewLeaderStopsTheCopyAtOnce();
    }

    @Test
    void aJobDeletedWhileItsWorkerIsAwayIsStoppedOnItsReturnToANewLeader() {
        first.hangUp();
        editWorkload(DELETED);
        editJob(DELETED);

        assertThatANewLeaderStopsTheCopyAtOnce();
    }

    private void assertThatTheJobGoesOn() {
        FakeAgent back = connect("worker1", report(attempt, Phase.RUNNING));
        pass(Duration.ofSeconds(5));

        assertThat(back.removals()).isEmpty();
        assertThat(second.assigned()).isEmpty();
        assertThat(workloadConditions().has("Evicted")).isFalse();
    }

    /** No time passes between the inventory and the order. */
    private void assertThatANewLeaderStopsTheCopyAtOnce() {
        restartManager();

        FakeAgent back = connect("worker1", report(attempt, Phase.RUNNING));

        assertThat(back.removals()).map(Message.Remove::attempt).containsExactly(attempt);
    }
}
