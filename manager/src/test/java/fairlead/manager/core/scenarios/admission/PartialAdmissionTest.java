package fairlead.manager.core.scenarios.admission;

import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.node;
import static fairlead.manager.core.harness.Samples.report;
import static fairlead.manager.core.harness.Samples.running;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.kinds.copy.Copies;
import fairlead.api.kube.Meta;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Kueue's example: 20 pods are asked for, 5 will do, and there is quota for 9. */
class PartialAdmissionTest extends CoreFixture {
    private static final String FLEXIBLE =
            "{metadata: {annotations: {kueue.x-k8s.io/job-min-parallelism: '5'}}, spec: {completions: 20}}";
    private static final String EQUAL =
            "{metadata: {annotations: {kueue.x-k8s.io/job-completions-equal-parallelism: 'true'}}, spec: {completionMode: Indexed}}";

    private FakeAgent worker;

    @BeforeEach
    void thereIsRoomForSixteen() {
        setQuota(9);
        worker = connect("worker1");
        worker.has(List.of(node("n1", 8, ""), node("n2", 8, "")));
    }

    @Test
    void theCopyIsSmallerAndTheHubJobStaysAsWritten() {
        submit(gang("train", 20, 1, FLEXIBLE));

        assertThat(size(worker.copy())).containsExactly(9, 20);
        assertThat(Copies.admittedPods(Meta.of(worker.copy()))).isEqualTo(Map.of("main", 9));
        assertThat(size(job())).containsExactly(20, 20);
        assertThat(workload().at("/spec/podSets/0/minCount").asInt()).isEqualTo(5);
        assertThat(workload().at("/status/admission/podSetAssignments/0/count").asInt())
                .isEqualTo(9);
    }

    @Test
    void completionsFollowIfAskedTo() {
        submit(gang("train", 20, 1, FLEXIBLE, EQUAL));

        assertThat(size(worker.copy())).containsExactly(9, 9);
    }

    @Test
    void aShrunkJobIsReadyWithThePodsThatItWasGiven() {
        worker.say(running(submit(gang("train", 20, 1, FLEXIBLE)), "{active: 9, ready: 9}"));

        pass(Duration.ofSeconds(3));

        assertThat(workloadConditions().isTrue("PodsReady")).isTrue();
        assertThat(worker.removals()).isEmpty();
    }

    @Test
    void theNextAttemptIsSizedAfresh() {
        var attempt = submit(gang("train", 20, 1, FLEXIBLE));
        setQuota(32);

        worker.say(report(attempt, Phase.GONE));

        assertThat(size(worker.copy())).containsExactly(16, 20);
    }

    @ParameterizedTest
    @CsvSource({"9, 32", "20, 9"})
    void aJobWhoseCompletionsFollowItsSizeKeepsThatSizeOnceSomeAreDone(int first, int later) {
        worker.has(List.of(node("n1", 8, ""), node("n2", 8, ""), node("n3", 8, "")));
        setQuota(first);
        var attempt = submit(gang("train", 20, 1, FLEXIBLE, EQUAL));
        worker.say(running(attempt, "{succeeded: 4, completedIndexes: 0-3}"));
        pass(Duration.ofSeconds(4));

        setQuota(later);
        worker.say(report(attempt, Phase.GONE));
        assertThat(worker.assigned()).hasSize(later < first ? 1 : 2);
        setQuota(32);

        assertThat(worker.assigned()).hasSize(2);
        assertThat(size(worker.copy())).containsExactly(first, first);
    }

    @Test
    void aJobThatRunsWithoutANoteOfItsSizeGetsOne() {
        worker.say(running(submit(gang("train", 20, 1, FLEXIBLE, EQUAL)), "{}"));

        editJob("metadata: {annotations: {fairlead.dev/admitted-size: null}}");

        assertThat(Meta.of(job()).annotations()).containsEntry("fairlead.dev/admitted-size", "9");
    }

    @Test
    void aPodThatHasOnlyFailedFixesNoSize() {
        var attempt = submit(gang("train", 20, 1, FLEXIBLE, EQUAL));
        worker.say(running(attempt, "{failed: 1}"));
        pass(Duration.ofSeconds(4));

        setQuota(6);
        worker.say(report(attempt, Phase.GONE));

        assertThat(size(worker.copy())).containsExactly(6, 6);
    }

    @Test
    void aJobWaitsIfItsMinimumDoesNotFit() {
        setQuota(4);
        submit(gang("train", 20, 1, FLEXIBLE));

        assertThat(whyWaits("train").reason()).isEqualTo("ExceedsMaxQuota");
    }

    @Test
    void onTheHubTheJobItselfIsResizedUntilItIsEvicted() {
        editQueue("spec: {admissionChecksStrategy: null}");
        var written = gang("train", 20, 1, FLEXIBLE, EQUAL, "spec: {managedBy: null}");
        submit(written);
        restartManager();
        pass(Duration.ofSeconds(10));
        assertThat(size(job())).containsExactly(9, 9);
        assertThat(job().at("/spec/suspend").asBoolean()).isFalse();
        assertThat(workloadConditions().has("Evicted")).isFalse();

        editWorkload("spec: {active: false}");
        pass(Duration.ofSeconds(5));

        assertThat(Json.canonical(job().path("spec"))).isEqualTo(Json.canonical(written.path("spec")));
    }

    /** The job's parallelism and completions. */
    private static List<Integer> size(JsonNode job) {
        return List.of(
                job.at("/spec/parallelism").asInt(), job.at("/spec/completions").asInt());
    }
}
