package fairlead.manager.core.scenarios.eviction;

import static fairlead.manager.core.harness.Samples.report;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StalledCopyTest extends CoreFixture {
    private FakeAgent first;
    private FakeAgent second;
    private Attempt attempt;

    @BeforeEach
    void theFirstWorkersSchedulerTurnsThePodsDown() {
        first = connect("worker1");
        second = connect("worker2");
        attempt = submit();
        first.say(stalled("pod train-x is unschedulable: no volume"));
    }

    @Test
    void aStalledJobSaysWhyItWaitsAndIsEvictedAfterAMinute() {
        pass(Duration.ofSeconds(59));
        assertThat(workloadConditions().message("WaitingForWorker"))
                .isEqualTo("On cluster worker1, pod train-x is unschedulable: no volume");
        assertThat(first.removals()).isEmpty();

        pass(Duration.ofSeconds(1));

        assertThat(first.removals()).containsExactly(new Message.Remove(attempt, "ml", true));
        assertThat(workloadConditions().why("Evicted"))
                .isEqualTo(new Problem(
                        "UnschedulableOnWorker",
                        "worker1 could not start the copy: pod train-x is unschedulable: no volume"));
    }

    @Test
    void aNewExplanationDoesNotRestartTheClock() {
        pass(Duration.ofSeconds(40));
        first.say(stalled("pod train-x is unschedulable: no port"));
        pass(Duration.ofSeconds(20));

        assertThat(first.removals()).hasSize(1);
    }

    @Test
    void aStalledJobStaysIfItsPodsAreBoundInTime() {
        pass(Duration.ofSeconds(59));
        first.say(report(attempt, Phase.RUNNING));
        pass(Duration.ofMinutes(2));

        assertThat(first.removals()).isEmpty();
        assertThat(workloadConditions().has("WaitingForWorker")).isFalse();
    }

    @Test
    void aStalledJobMovesOnlyOnceItsCopyHasGone() {
        pass(Duration.ofMinutes(1));
        first.say(report(attempt, Phase.INTERRUPTED));
        pass(Duration.ofMinutes(1));
        assertThat(second.assigned()).isEmpty();

        first.say(report(attempt, Phase.GONE));

        assertThat(second.assigned()).containsExactly(new Attempt(attempt.workloadUid(), 2));
        assertThat(first.assigned()).containsExactly(attempt);
    }

    private AttemptReport stalled(String note) {
        return new AttemptReport(
                attempt,
                new ObjectKey("ml", "train"),
                Phase.RUNNING,
                Json.object(),
                Map.of("main", 1),
                Map.of(),
                true,
                false,
                note,
                null);
    }
}
