package fairlead.manager.core.scenarios.eviction;

import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.next;
import static fairlead.manager.core.harness.Samples.node;
import static fairlead.manager.core.harness.Samples.report;
import static fairlead.manager.core.harness.Samples.running;
import static fairlead.manager.core.harness.Samples.stalled;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A worker that has room for the job, but cannot run it. */
class UnfitWorkerTest extends CoreFixture {
    private static final String LACK = "Secret ml/token does not exist";

    private FakeAgent first;

    @BeforeEach
    void theFirstWorkerHasRoom() {
        first = connect("worker1");
    }

    @Test
    void aMissingObjectIsNamedOnTheHubAndAnotherClusterIsTried() {
        var attempt = submit();
        first.say(lacking(attempt));

        pass(Duration.ofSeconds(19));
        assertThat(workloadConditions().message("WaitingForWorker")).contains(LACK);
        assertThat(first.removals()).isEmpty();
        pass(Duration.ofSeconds(1));
        assertThat(workloadConditions().reason("Evicted")).isEqualTo("MissingOnWorker");

        first.say(report(attempt, Phase.GONE));
        assertThat(whyWaits("train").message()).contains("worker1 could not start the copy: " + LACK);
        assertThat(connect("worker2").assigned()).containsExactly(next(attempt));
    }

    @Test
    void anObjectThatComesInTimeSavesTheCopy() {
        var attempt = submit();
        first.say(lacking(attempt));
        pass(Duration.ofSeconds(19));

        first.say(report(attempt, Phase.RUNNING));
        pass(Duration.ofMinutes(1));

        assertThat(first.removals()).isEmpty();
    }

    @Test
    void theOnlyClusterIsTriedAgainEverLessOften() {
        var attempt = submit();
        for (int backoff : List.of(10, 20, 40, 60, 60)) {
            first.say(lacking(attempt));
            pass(Duration.ofSeconds(20));
            first.say(report(attempt, Phase.GONE));
            attempt = next(attempt);

            pass(Duration.ofSeconds(backoff - 1));
            assertThat(first.assigned()).doesNotContain(attempt);
            pass(Duration.ofSeconds(1));
            assertThat(first.assigned()).endsWith(attempt);
        }
    }

    @Test
    void aGangThatIsPartlyBoundKeepsTheRestOfItsRoomAndIsThenWithdrawnWhole() {
        var attempt = submit(gang("train", 4, 2));
        first.say(node("n1", 2, ""), stalled(attempt, 1));
        submit(gang("second", 1, 2));
        assertThat(whyWaits("second").reason()).isEqualTo("WaitingForCapacity");

        pass(Duration.ofSeconds(54));

        assertThat(workloadConditions().reason("Evicted")).isEqualTo("UnschedulableOnWorker");
        assertThat(first.removals()).containsExactly(new Message.Remove(attempt, "ml", true));
    }

    @Test
    void aJobThatHasRunIsNotEvictedAsStalledAfterItsAgentRestarts() {
        var attempt = submit();
        first.say(running(attempt, "{active: 1, ready: 1}"));
        pass(Duration.ofSeconds(10));

        first.inventory(stalled(attempt, 1));
        pass(Duration.ofMinutes(2));

        assertThat(first.removals()).isEmpty();
    }

    @Test
    void aWorkerWithoutTheNamespaceIsPassedOverUntilItHasIt() {
        first.say(new Message.Namespaces(List.of("default")));
        var attempt = submit();
        assertThat(whyWaits("train").message()).contains("worker1 has no namespace ml");

        first.say(new Message.Namespaces(List.of("default", "ml")));

        assertThat(first.assigned()).containsExactly(attempt);
    }

    @Test
    void aFailingClusterIsAvoidedForLongerIfAnotherCouldRunTheJob() {
        var attempt = failFourTimes();
        connect("worker2").has(List.of(node("n1", 0, "")));
        editWorker("worker2", "spec: {cordon: false}");

        pass(Duration.ofSeconds(79));
        assertThat(first.assigned()).doesNotContain(attempt);
        pass(Duration.ofSeconds(1));
        assertThat(first.assigned()).endsWith(attempt);
    }

    @Test
    void anEditedJobIsTriedOnTheAvoidedClusterAtOnce() {
        var attempt = failFourTimes();

        editJob("spec: {template: {spec: {serviceAccountName: mended}}}");

        assertThat(first.assigned()).endsWith(attempt);
    }

    /** Returns the attempt that comes next. The other worker has nothing that the job could use meanwhile. */
    private Attempt failFourTimes() {
        editWorker("worker2", "spec: {cordon: true}");
        var attempt = submit();
        for (int backoff : List.of(0, 10, 20, 40)) {
            pass(Duration.ofSeconds(backoff));
            first.say(lacking(attempt));
            pass(Duration.ofSeconds(20));
            first.say(report(attempt, Phase.GONE));
            attempt = next(attempt);
        }
        return attempt;
    }

    private static AttemptReport lacking(Attempt attempt) {
        return new AttemptReport(
                attempt,
                new ObjectKey("ml", "train"),
                Phase.RUNNING,
                Json.object(),
                Map.of(),
                Map.of(),
                false,
                true,
                LACK,
                null);
    }
}
