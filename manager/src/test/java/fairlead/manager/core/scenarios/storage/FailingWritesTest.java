package fairlead.manager.core.scenarios.storage;

import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.report;
import static fairlead.manager.core.harness.Samples.running;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.Message;
import fairlead.manager.Manifests;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A write that keeps failing is reported, and holds no quota for pods that do not run. The queue has room for one job. */
class FailingWritesTest extends CoreFixture {
    private static final Duration LONG_ENOUGH = Duration.ofSeconds(55);

    private FakeAgent worker;

    static List<Reply> failures() {
        return List.of(new Reply.Refused(403, "denied"), new Reply.Refused(429, "denied"), new Reply.Unknown("denied"));
    }

    @BeforeEach
    void quotaForOneJob() {
        setQuota(8);
        worker = connect("worker1");
    }

    @ParameterizedTest
    @MethodSource("failures")
    void anAdmissionThatCannotBeStoredLeavesItsQuotaToTheNextJob(Reply reply) {
        fail(
                request -> isOfTrain(request)
                        && request.body().at("/status/admission").isObject(),
                reply);
        var first = submit();
        var second = submit(gang("second", 1, 8));

        pass(LONG_ENOUGH);

        assertThat(worker.assigned()).containsExactly(second);
        assertThat(eventReasons()).containsAnyOf("WriteRefused", "WriteFailing");

        stopFailing();
        worker.say(report(second, Phase.ENDED));
        pass(Duration.ofMinutes(3));
        assertThat(worker.assigned()).containsExactly(second, first);
    }

    @Test
    void aWorkloadWhoseAdmissionCannotBeStoredSaysWhy() {
        fail(request -> request.body().at("/status/admission").isObject(), new Reply.Unknown("request is too large"));
        submit();

        pass(Duration.ofSeconds(45));

        assertThat(whyWaits("train").message()).contains("keeps failing", "request is too large");
    }

    @Test
    void anAdmissionKeepsItsQuotaWhileTheHubCannotTellWhetherItWasStored() {
        fail(request -> isOfTrain(request) && request.verb() != Request.Verb.CREATE, new Reply.Unknown("timed out"));
        submit();
        submit(gang("second", 1, 8));

        pass(Duration.ofMinutes(5));

        assertThat(worker.assigned()).isEmpty();
    }

    @Test
    void aWorkloadThatCannotBeCreatedIsReportedOnItsJob() {
        fail(request -> request.type().equals(HubTypes.WORKLOAD), new Reply.Unknown("request is too large"));
        add(Manifests.JOB.type(), gang("train", 1, 1).toString());

        pass(LONG_ENOUGH);

        assertThat(eventReasons()).containsOnlyOnce("WriteFailing");
    }

    @ParameterizedTest
    @MethodSource("failures")
    void aJobWhoseEndCannotBeStoredGivesItsQuotaBackAndKeepsItsResult(Reply reply) {
        editQueue("metadata: {annotations: {fairlead.dev/keep-finished: 0s}}");
        var first = submit();
        var second = submit(gang("second", 1, 8));
        fail(request -> isOfTrain(request) && request.type().kind().equals("Job"), reply);

        worker.say(report(first, Phase.ENDED));
        pass(LONG_ENOUGH);

        assertThat(workloadConditions().reason("Finished")).isEqualTo("Succeeded");
        assertThat(workloadConditions().message("ResultPending")).contains("denied");
        assertThat(worker.assigned()).containsExactly(first, second);
        assertThat(worker.removals()).isEmpty();

        stopFailing();
        restartManager();
        worker = connect("worker1", report(first, Phase.ENDED));

        assertThat(Conditions.of(job().path("status")).isTrue("Complete")).isTrue();
        assertThat(workloadConditions().has("ResultPending")).isFalse();
        assertThat(worker.removals()).extracting(Message.Remove::attempt).containsExactly(first);
    }

    @Test
    void aStoppedAttemptThatCannotBeRequeuedHoldsQuotaOnlyUntilItsPodsHaveGone() {
        var first = submit();
        worker.say(running(first, "{}"));
        var second = submit(gang("second", 1, 8));
        editWorkload("spec: {active: false}");
        fail(FailingWritesTest::isOfTrain, new Reply.Unknown("timed out"));

        pass(LONG_ENOUGH);
        assertThat(worker.assigned()).containsExactly(first);

        worker.say(report(first, Phase.GONE));
        pass(LONG_ENOUGH);
        assertThat(worker.assigned()).containsExactly(first, second);
    }

    @Test
    void aJobWhoseDeletionTheWatchShowsLateKeepsItsQuotaUntilItsWorkloadGivesItBack() {
        var first = submit();
        worker.say(running(first, "{}"));
        var second = submit(gang("second", 1, 8));
        editWorkload("spec: {active: false}");
        fail(request -> isOfTrain(request) && request.type().kind().equals("Job"), new Reply.Refused(404, "not found"));

        worker.say(report(first, Phase.GONE));
        pass(LONG_ENOUGH);
        assertThat(worker.assigned()).containsExactly(first);

        delete(Manifests.JOB.type(), ObjectKey.of(job()));
        assertThat(worker.assigned()).containsExactly(first, second);
    }

    @Test
    void aRunningJobKeepsItsQuotaWhateverFails() {
        var first = submit();
        submit(gang("second", 1, 8));
        fail(FailingWritesTest::isOfTrain, new Reply.Unknown("timed out"));

        worker.say(running(first, "{active: 1, ready: 1}"));
        pass(Duration.ofMinutes(5));

        assertThat(worker.assigned()).containsExactly(first);
        assertThat(worker.removals()).isEmpty();
        assertThat(eventReasons()).contains("WriteFailing");
    }

    @Test
    void aJobThatCannotBeStartedOnTheHubIsEvicted() {
        editQueue("spec: {admissionChecksStrategy: null}");
        fail(request -> isOfTrain(request) && request.type().kind().equals("Job"), new Reply.Refused(422, "too long"));
        submit(gang("train", 1, 8, "spec: {managedBy: null}"));
        submit(gang("second", 1, 8, "spec: {managedBy: null}"));

        pass(LONG_ENOUGH);

        assertThat(workloadConditions().reason("Evicted")).isEqualTo("WriteFailing");
        assertThat(workload().at("/status/admission").isMissingNode()).isTrue();
        assertThat(conditionsOf("second").isTrue("Admitted")).isTrue();
    }

    @Test
    void aJobWhoseAdmissionIsRefusedDoesNotEvictOthersAgainAndAgain() {
        add(HubTypes.WORKLOAD_PRIORITY, "{metadata: {name: urgent}, value: 100}");
        editQueue("spec: {preemption: {withinClusterQueue: LowerPriority}}");
        submit(gang("victim", 1, 8));
        fail(
                request -> isOfTrain(request)
                        && request.body().at("/status/admission").isObject(),
                new Reply.Refused(403, "denied"));
        submit(gang("train", 1, 8, "metadata: {labels: {kueue.x-k8s.io/priority-class: urgent}}"));

        letVictimsGoFor(Duration.ofMinutes(30));
        assertThat(worker.removals()).hasSizeBetween(2, 5);

        stopFailing();
        letVictimsGoFor(Duration.ofMinutes(5));
        assertThat(clusterOf("train")).isEqualTo("worker1");
    }

    @Test
    void aQueueWhoseFinalizerCannotBeRemovedSaysSo() {
        fail(
                request -> request.type().equals(HubTypes.CLUSTER_QUEUE) && request.verb() == Request.Verb.PATCH,
                new Reply.Refused(403, "denied"));
        pass(Duration.ofSeconds(3));

        editQueue("metadata: {deletionTimestamp: '2030-01-01T12:00:00Z'}");
        pass(LONG_ENOUGH);

        assertThat(eventReasons()).containsOnlyOnce("WriteFailing");
    }

    @Test
    void aDeletedJobsWorkloadThatCannotBeRemovedSaysSo() {
        submit(gang("train", 9, 8));
        fail(FailingWritesTest::isOfTrain, new Reply.Refused(403, "denied"));

        delete(Manifests.JOB.type(), new ObjectKey("ml", "train"));

        assertThat(eventReasons()).contains("WriteRefused");
    }

    private void letVictimsGoFor(Duration time) {
        for (long second = 0; second < time.toSeconds(); second++) {
            worker.removals().stream()
                    .reduce((earlier, later) -> later)
                    .ifPresent(last -> worker.say(report(last.attempt(), Phase.GONE)));
            pass(Duration.ofSeconds(1));
        }
    }

    private static boolean isOfTrain(Request request) {
        return request.key().name().contains("train") && !request.type().equals(ResourceType.EVENT);
    }
}
