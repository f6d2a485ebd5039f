package fairlead.api.kinds.integrations;

import static fairlead.api.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.api.kinds.JobKind;
import fairlead.api.kube.Conditions;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The rules are those by which a Kubernetes 1.34 API server validates a Job's status. */
class StatusMirroringTest {
    private static final Instant NOW = Instant.parse("2030-01-01T12:00:00Z");
    private static final String COMPLETE =
            "conditions: [{type: SuccessCriteriaMet, status: 'True'}, {type: Complete, status: 'True'}]";

    private final JobKind kind = BuiltInKinds.JOB;

    @Test
    void aRunningCopyShowsAsItIs() {
        var running =
                "{startTime: '2030-01-01T11:00:00Z', active: 3, ready: 2, terminating: 1, succeeded: 3, completedIndexes: 0-2}";

        assertThat(mirror("{}", running)).isEqualTo(yaml(running));
    }

    @Test
    void countersDoNotFallWhenALaterAttemptStartsFromZero() {
        var status = mirror("{succeeded: 2, failed: 3}", "{active: 1, failed: 1}");

        assertThat(status.retain("succeeded", "failed", "active"))
                .isEqualTo(yaml("{succeeded: 2, failed: 3, active: 1}"));
    }

    @Test
    void aLaterAttemptCompletesAJobWhoseFirstHadFailedPods() {
        var status = mirror("{failed: 1}", "{succeeded: 1, %s}".formatted(COMPLETE));

        assertThat(trueConditions(status)).containsExactly("SuccessCriteriaMet", "Complete");
        assertThat(status.retain("succeeded", "failed")).isEqualTo(yaml("{succeeded: 1, failed: 1}"));
    }

    @Test
    void indexesAddUpOverAttemptsAndOneThatHasCompletedIsNoLongerFailed() {
        var status = mirror("{completedIndexes: '0', failedIndexes: '1'}", "{completedIndexes: '1'}");

        assertThat(status.retain("completedIndexes", "failedIndexes")).isEqualTo(yaml("{completedIndexes: '0,1'}"));
    }

    @Test
    void aCopyThatShowsNoIndexesYetTakesNoneAway() {
        var stored = "{succeeded: 83, failed: 2, completedIndexes: 0-82, failedIndexes: '90'}";

        assertThat(mirror(stored, "{}").without("startTime")).isEqualTo(yaml(stored));
    }

    @Test
    void keepsTheFirstStartTime() {
        var status = mirror("{startTime: '2030-01-01T10:00:00Z'}", "{startTime: '2030-01-01T11:00:00Z'}");

        assertThat(status.path("startTime").asString()).isEqualTo("2030-01-01T10:00:00Z");
    }

    @Test
    void aSlowClockOnTheSecondWorkerCannotCompleteAJobBeforeItsStart() {
        var status = mirror(
                "{startTime: '2030-01-01T11:00:00Z'}",
                "{startTime: '2030-01-01T10:00:00Z', completionTime: '2030-01-01T10:05:00Z', %s}".formatted(COMPLETE));

        assertThat(status.path("completionTime").asString()).isEqualTo("2030-01-01T11:00:00Z");
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "yesterday", "7", "{}"})
    void theHubsTimeStandsInForOneThatIsMissingOrUnreadable(String time) {
        var status = mirror("{}", "{startTime: %s, completionTime: %s, %s}".formatted(time, time, COMPLETE));

        assertThat(status.retain("startTime", "completionTime"))
                .isEqualTo(yaml("{startTime: '2030-01-01T12:00:00Z', completionTime: '2030-01-01T12:00:00Z'}"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"FailureTarget", "SuccessCriteriaMet"})
    void aConditionThatFixesTheOutcomeWaitsForTheFinalOne(String deciding) {
        assertThat(trueConditions(mirror("{}", "conditions: [{type: %s, status: 'True'}]".formatted(deciding))))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"Complete, SuccessCriteriaMet", "Failed, FailureTarget"})
    void addsTheDecidingConditionThatAnOlderWorkerLeavesOut(String last, String deciding) {
        var status = mirror("{}", "conditions: [{type: %s, status: 'True', reason: Why}]".formatted(last));

        assertThat(trueConditions(status)).containsExactly(deciding, last);
        assertThat(Conditions.of(status).reason(deciding)).isEqualTo("Why");
    }

    @Test
    void aJobThatAnOlderWorkerFailsWithPodsLeftHasNoneOnTheHub() {
        var status = mirror("{active: 2, ready: 2}", """
                active: 1
                ready: 1
                terminating: 1
                failed: 1
                uncountedTerminatedPods: {failed: [a]}
                conditions: [{type: Failed, status: 'True'}]
                """);

        assertThat(status.propertyNames()).containsExactlyInAnyOrder("failed", "startTime", "conditions");
    }

    @Test
    void anOlderWorkerThatCountsTerminatingPodsAsReadyShowsNoMoreReadyThanActive() {
        assertThat(mirror("{}", "{active: 1, ready: 3}").path("ready").asInt()).isEqualTo(1);
        assertThat(mirror("{}", "{ready: 3}").path("ready").asInt(0)).isZero();
    }

    @Test
    void aFailedJobHasNoCompletionTime() {
        var status =
                mirror("{}", "{completionTime: '2030-01-01T11:00:00Z', conditions: [{type: Failed, status: 'True'}]}");

        assertThat(status.has("completionTime")).isFalse();
    }

    @Test
    void anIdleJobIsSuspendedWithoutPodsOrAStartTimeAndKeepsItsCounts() {
        var status = kind.idleStatus(
                yaml("status: {startTime: '2030-01-01T11:00:00Z', active: 2, ready: 2, failed: 1}"), NOW);

        assertThat(trueConditions(status)).containsExactly("Suspended");
        assertThat(status.without("conditions")).isEqualTo(yaml("{failed: 1}"));
    }

    @Test
    void resumingTurnsSuspendedFalseRatherThanDroppingIt() {
        var status = mirror("conditions: [{type: Suspended, status: 'True'}]", "{active: 1}");

        assertThat(Conditions.of(status).find("Suspended").path("status").asString())
                .isEqualTo("False");
    }

    @Test
    void aRepeatedStatusChangesNothingAndSoCostsNoWrite() {
        var idle = kind.idleStatus(yaml("{}"), NOW);
        var running = kind.mirroredStatus(jobWith(idle), yaml("{active: 1}"), NOW);

        assertThat(kind.idleStatus(jobWith(idle), NOW.plusSeconds(9))).isEqualTo(idle);
        assertThat(kind.mirroredStatus(jobWith(running), yaml("{active: 1}"), NOW.plusSeconds(9)))
                .isEqualTo(running);
    }

    private ObjectNode mirror(String hub, String copy) {
        return kind.mirroredStatus(jobWith(yaml(hub)), yaml(copy), NOW);
    }

    private static ObjectNode jobWith(ObjectNode status) {
        return Json.object().set("status", status);
    }

    private static List<String> trueConditions(JsonNode status) {
        return status.path("conditions")
                .valueStream()
                .filter(condition -> condition.path("status").asString().equals("True"))
                .map(condition -> condition.path("type").asString())
                .toList();
    }
}
