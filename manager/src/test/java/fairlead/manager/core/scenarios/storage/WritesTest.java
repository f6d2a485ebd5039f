package fairlead.manager.core.scenarios.storage;

import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.inQueue;
import static fairlead.manager.core.harness.Samples.node;
import static fairlead.manager.core.harness.Samples.running;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Reply;
import fairlead.manager.Manifests;
import fairlead.manager.core.harness.CoreFixture;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Writes that compete with each other, fail, or get no answer. */
class WritesTest extends CoreFixture {
    @Test
    void aStatusThatNeverStopsChangingKeepsNothingElseFromBeingStored() {
        var worker = connect("worker1");
        var attempt = submit(gang("train", 2, 1, "spec: {completions: 2}"));

        for (int second = 1; second <= 10; second++) {
            worker.say(running(attempt, "{active: 1, ready: 1, succeeded: 1, failed: %d}".formatted(second)));
            pass(Duration.ofSeconds(1));
        }

        assertThat(job().at("/status/failed").asInt()).isEqualTo(9);
        assertThat(workloadConditions().isTrue("PodsReady")).isTrue();
        assertThat(workload().at("/status/reclaimablePods")).hasSize(1);
    }

    @Test
    void aWriteThatIsAlwaysRefusedKeepsNothingElseFromBeingStored() {
        var worker = connect("worker1");
        var attempt = submit();
        worker.say(running(attempt, "{active: 1, ready: 1}"));
        fail(request -> request.type().equals(Manifests.JOB.type()), new Reply.Refused(403, "denied by a policy"));

        pass(Duration.ofSeconds(10));

        assertThat(workloadConditions().isTrue("PodsReady")).isTrue();
        assertThat(eventReasons()).containsOnlyOnce("WriteRefused");
    }

    @Test
    void anAdmissionWithoutAnAnswerDoesNotKeepItsRoomOnceItsQueueHasStopped() {
        addQueue("other", 8, "{}");
        var worker = connect("worker1");
        fail(request -> request.body().at("/status/admission").isObject(), new Reply.Unknown("timed out"));
        submit();
        var other = submit(gang("second", 1, 8, inQueue("other")));
        assertThat(whyWaits("second").reason()).isEqualTo("WaitingForCapacity");

        editQueue("spec: {stopPolicy: Hold}");
        stopFailing();
        pass(Duration.ofSeconds(30));

        assertThat(worker.assigned()).containsExactly(other);
        assertThat(whyWaits("train").message()).startsWith("ClusterQueue fleet is stopped.");
    }

    @Test
    void aWriteThatLandsWithoutAnAnswerStillGetsItsEvent() {
        var worker = connect("worker1");
        var attempt = submit();
        fail(request -> request.type().kind().equals("Job"), new Reply.Unknown("timed out"));
        worker.say(running(attempt, "{}"));
        pass(Duration.ofSeconds(2));
        assertThat(eventReasons()).doesNotContain("Dispatched");

        editJob(writes().stream()
                .filter(request -> request.type().kind().equals("Job"))
                .findFirst()
                .orElseThrow()
                .body()
                .toString());
        stopFailing();
        pass(Duration.ofSeconds(30));

        assertThat(eventReasons()).containsOnlyOnce("Dispatched");
    }

    @Test
    void nothingIsWrittenWhileNothingChanges() {
        add(HubTypes.COHORT, "metadata: {name: lab}");
        editQueue("spec: {cohortName: lab}");
        var worker = connect("worker1");
        worker.say(node("n1", 0, ""), running(submit(), "{active: 1, ready: 1}"));
        submit(gang("second", 1, 8));
        editWorker("worker2", "spec: {drainDeadline: '2030-01-01T12:00:00Z'}");
        pass(Duration.ofSeconds(70));
        writes().clear();

        pass(Duration.ofMinutes(2));

        assertThat(writes()).isEmpty();
    }
}
