package fairlead.manager.core.scenarios.eviction;

import static fairlead.manager.Manifests.yaml;
import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.next;
import static fairlead.manager.core.harness.Samples.report;
import static fairlead.manager.core.harness.Samples.running;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.api.protocol.KindSupport;
import fairlead.api.protocol.Message;
import fairlead.manager.Manifests;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A Job of 10 indexes, 8 at a time, is stopped with 6 done and 1 failed for good. */
class CarryingProgressTest extends CoreFixture {
    private static final Progress DONE = new Progress(6, 2, "0-5", "7");
    private static final String SWEEP = "spec: {completions: 10, completionMode: Indexed, backoffLimitPerIndex: 1}";

    private FakeAgent worker;

    @BeforeEach
    void oneWorkerWithEightGpus() {
        setQuota(8);
        worker = connect("worker1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"spec: {active: false}", "metadata: {deletionTimestamp: '2030-01-01T12:00:00Z'}"})
    void theAgentIsToldOfTheProgressOnlyOnceTheHubHasIt(String stop) {
        var attempt = begin();
        editWorkload(stop);
        fail(request -> request.type().equals(Manifests.JOB.type()), new Reply.Unknown("timed out"));

        worker.say(stopped(attempt));
        assertThat(worker.last(Message.Remove.class).storedProgress()).isEqualTo(Progress.NONE);

        stopFailing();
        pass(Duration.ofSeconds(1));
        assertThat(Manifests.JOB.progress(job())).isEqualTo(DONE);
        assertThat(worker.last(Message.Remove.class).storedProgress()).isEqualTo(DONE);
    }

    @Test
    void aNewManagerFinishesTheHandover() {
        var attempt = begin();
        editWorkload("spec: {active: false}");

        restartManager();
        worker = connect("worker1", stopped(attempt));

        assertThat(Manifests.JOB.progress(job())).isEqualTo(DONE);
        assertThat(worker.last(Message.Remove.class).storedProgress()).isEqualTo(DONE);
    }

    @Test
    void aStatusThatTheHubWillNeverTakeIsReportedAndHoldsNoQuota() {
        var attempt = begin();
        editWorkload("spec: {active: false}");
        fail(request -> request.type().equals(Manifests.JOB.type()), new Reply.Refused(422, "invalid"));

        worker.say(stopped(attempt));

        assertThat(eventReasons()).contains("WriteRefused");
        assertThat(worker.last(Message.Remove.class).storedProgress()).isEqualTo(DONE);
    }

    @Test
    void theNextAttemptContinuesWithQuotaForThePodsThatAreLeft() {
        var attempt = begin();

        lose(attempt);

        var order = worker.last(Message.Assign.class);
        assertThat(order.attempt()).isEqualTo(next(attempt));
        assertThat(order.progress()).isEqualTo(DONE);
        assertThat(order.job().at("/spec/suspend").asBoolean()).isTrue();
        assertThat(order.job().at("/spec/parallelism").asInt()).isEqualTo(8);
        assertThat(admittedPods()).isEqualTo(3);
        submit(gang("second", 5, 1));
        assertThat(clusterOf("second")).isEqualTo("worker1");
    }

    @Test
    void aJobThatAcceptsFewerPodsMayStillBeAdmittedInPart() {
        var attempt = begin("metadata: {annotations: {kueue.x-k8s.io/job-min-parallelism: '2'}}");
        setQuota(2);

        lose(attempt);

        assertThat(admittedPods()).isEqualTo(2);
        assertThat(worker.copy().at("/spec/parallelism").asInt()).isEqualTo(2);
        assertThat(worker.last(Message.Assign.class).progress()).isEqualTo(DONE);
    }

    @Test
    void aMinimumAboveThePodsThatAreLeftDoesNotHoldItBack() {
        var attempt = begin("metadata: {annotations: {kueue.x-k8s.io/job-min-parallelism: '6'}}");
        setQuota(3);

        lose(attempt);

        assertThat(admittedPods()).isEqualTo(3);
    }

    @Test
    void aClusterThatCannotContinueItIsPassedOverAndNamed() {
        var attempt = begin();
        worker.inventory(KindSupport.serving(List.of("batch/job")), running(attempt, "{}"));

        lose(attempt);

        assertThat(whyWaits("train").message()).contains("worker1 cannot continue a job that has done work");
        assertThat(connect("worker2").assigned()).containsExactly(next(attempt));
    }

    @Test
    void theOrderIsRepeatedToAnAgentThatHasRestartedBeforeTheCopyWasResumed() {
        var attempt = begin();
        lose(attempt);
        worker.hangUp();

        worker = connect(
                "worker1", AttemptReport.of(next(attempt), new ObjectKey("ml", "train"), Phase.CREATING, "it waits"));

        assertThat(worker.last(Message.Assign.class).progress()).isEqualTo(DONE);
    }

    @Test
    void theNextAttemptIsReadyOnlyWithPodsOfItsOwn() {
        var attempt = begin("spec: {parallelism: 2}");
        lose(attempt);

        worker.say(running(next(attempt), DONE.toStatus().toString()));
        pass(Duration.ofSeconds(5));
        assertThat(workloadConditions().has("PodsReady")).isFalse();

        worker.say(running(next(attempt), DONE.toStatus().put("ready", 2).toString()));
        pass(Duration.ofSeconds(5));
        assertThat(workloadConditions().isTrue("PodsReady")).isTrue();
    }

    @Test
    void aJobOnTheHubIsAdmittedForWhatIsLeftAndKeepsItsParallelism() {
        editQueue("spec: {admissionChecksStrategy: null}");
        submit(gang("train", 8, 1, SWEEP, "spec: {managedBy: null}"));
        editJob("status: " + DONE.toStatus());

        editWorkload("spec: {active: false}");
        pass(Duration.ofSeconds(3));
        editWorkload("spec: {active: true}");

        assertThat(admittedPods()).isEqualTo(3);
        assertThat(job().deepCopy().withObject("/spec").retain("parallelism", "suspend"))
                .isEqualTo(yaml("{parallelism: 8, suspend: false}"));
    }

    private Attempt begin() {
        return begin("{}");
    }

    private Attempt begin(String patch) {
        var attempt = submit(gang("train", 8, 1, SWEEP, patch));
        worker.say(running(attempt, "{active: 8, ready: 8}"));
        return attempt;
    }

    /** Someone suspends the copy on its worker. */
    private void lose(Attempt attempt) {
        worker.say(stopped(attempt));
        worker.say(report(attempt, Phase.GONE));
    }

    private int admittedPods() {
        return workload().at("/status/admission/podSetAssignments/0/count").asInt(-1);
    }

    private static AttemptReport stopped(Attempt attempt) {
        return new AttemptReport(
                attempt,
                new ObjectKey("ml", "train"),
                Phase.INTERRUPTED,
                DONE.toStatus(),
                Map.of(),
                Map.of(),
                false,
                false,
                "",
                null);
    }
}
