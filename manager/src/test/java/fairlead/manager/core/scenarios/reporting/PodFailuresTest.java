package fairlead.manager.core.scenarios.reporting;

import static fairlead.manager.Manifests.yaml;
import static fairlead.manager.core.harness.Samples.next;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Problem;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.PodFailure;
import fairlead.api.protocol.PodFailure.Stage;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PodFailuresTest extends CoreFixture {
    private static final String FAILED = "conditions: [{type: Failed, status: 'True', reason: BackoffLimitExceeded}]";
    private static final String COMPLETE = "conditions: [{type: Complete, status: 'True'}]";
    private static final PodFailure OOM = new PodFailure("train-a", "n1", "main", Stage.ENDED, 137, "OOMKilled", "");
    private static final PodFailure PULL =
            new PodFailure("train-a", "n1", "main", Stage.WAITING, null, "ErrImagePull", "manifest unknown");

    private FakeAgent agent;
    private Attempt attempt;

    @BeforeEach
    void run() {
        agent = connect("worker1");
        attempt = submit();
        say(Phase.RUNNING, "{}", null);
    }

    @Test
    void theCauseOfAFailedJobIsStoredWithItsEndAndOutlivesItsCopy() {
        say(Phase.ENDED, FAILED, OOM);
        say(Phase.GONE, "{}", null);

        assertThat(workloadConditions().isTrue("PodFailed")).isTrue();
        assertThat(workloadConditions().why("PodFailed"))
                .isEqualTo(
                        new Problem(
                                "OOMKilled",
                                "In attempt 1 on cluster worker1, container main of pod train-a on node n1 exited with code 137 (OOMKilled)."));
        assertThat(eventReasons()).containsExactly("Dispatched", "PodFailed");
        assertThat(writesThatNameACause()).isEqualTo(1);
    }

    @Test
    void aCauseThatComesLateIsStoredBeforeTheWorkloadIsReleased() {
        say(Phase.ENDED, FAILED, null);

        say(Phase.GONE, "{}", OOM);

        assertThat(workloadConditions().reason("PodFailed")).isEqualTo("OOMKilled");
        assertThat(Meta.of(workload()).finalizers()).isEmpty();
    }

    @Test
    void aJobThatReplacesAFailedPodAndSucceedsCostsNoWrite() {
        say(Phase.RUNNING, "{}", OOM);
        pass(Duration.ofMinutes(1));
        say(Phase.ENDED, COMPLETE, OOM);
        say(Phase.GONE, "{}", OOM);

        assertThat(writesThatNameACause()).isZero();
        assertThat(eventReasons()).containsExactly("Dispatched");
    }

    @Test
    void aPodThatCannotStartIsNamedOnceWhileThatLasts() {
        say(Phase.RUNNING, "{}", PULL);
        pass(Duration.ofSeconds(7));
        assertThat(workloadConditions().has("PodFailed")).isFalse();

        pass(Duration.ofMinutes(1));
        assertThat(workloadConditions().message("PodFailed")).endsWith("cannot start (ErrImagePull): manifest unknown");
        assertThat(writesThatNameACause()).isEqualTo(1);
        assertThat(eventReasons()).containsExactly("Dispatched", "PodFailed");

        say(Phase.RUNNING, "{}", null);
        pass(Duration.ofSeconds(9));
        assertThat(workloadConditions().isTrue("PodFailed")).isFalse();
    }

    @Test
    void aCrashLoopIsNamedWhileTheJobIsNotReady() {
        var crash = new PodFailure("train-a", "n1", "main", Stage.RESTARTED, 1, "Error", "");
        say(Phase.RUNNING, "ready: 100", crash);
        pass(Duration.ofSeconds(20));
        assertThat(workloadConditions().has("PodFailed")).isFalse();

        say(Phase.RUNNING, "ready: 0", crash);
        pass(Duration.ofSeconds(9));

        assertThat(workloadConditions().isTrue("PodFailed")).isTrue();
    }

    @Test
    void theCauseOutlivesAWithdrawnAttemptAndIsPastOnceTheNextIsAdmitted() {
        editWorkload("spec: {active: false}");
        say(Phase.GONE, "{}", PULL);
        assertThat(workloadConditions().isTrue("PodFailed")).isTrue();

        editWorkload("spec: {active: true}");

        assertThat(agent.assigned()).contains(next(attempt));
        assertThat(workloadConditions().isTrue("PodFailed")).isFalse();
        assertThat(workloadConditions().message("PodFailed")).startsWith("Previously: In attempt 1");
    }

    @Test
    void aReasonThatTheHubWouldRefuseIsReplaced() {
        say(Phase.ENDED, FAILED, new PodFailure("a\nb", "", "", Stage.ENDED, null, "OutOfnvidia.com/gpu", "x"));

        assertThat(workloadConditions().why("PodFailed"))
                .isEqualTo(new Problem("Error", "In attempt 1 on cluster worker1, pod a b failed (Error): x"));
    }

    private long writesThatNameACause() {
        return writes().stream()
                .flatMap(write -> write.body().at("/status/conditions").valueStream())
                .filter(condition -> condition.path("type").asString().equals("PodFailed"))
                .count();
    }

    private void say(Phase phase, String status, PodFailure failure) {
        agent.say(new AttemptReport(
                attempt,
                new ObjectKey("ml", "train"),
                phase,
                yaml(status),
                Map.of(),
                Map.of(),
                false,
                false,
                "",
                failure));
    }
}
