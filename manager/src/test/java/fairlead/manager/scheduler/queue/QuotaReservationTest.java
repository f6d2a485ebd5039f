package fairlead.manager.scheduler.queue;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.EVICTS_LOWER;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpusOfXThenY;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.kube.HubTypes;
import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** With another controller's admission check, quota is reserved first and the cluster is chosen once the check has passed. */
class QuotaReservationTest extends SchedulerHarness {
    private static final String CHECKED =
            "admissionChecksStrategy: {admissionChecks: [{name: dispatch}, {name: budget}]}";
    private static final JobRequest NODE = in("a").gpus(8);

    @BeforeEach
    void aCheckedQueue() {
        apply(HubTypes.CHECK, "budget", """
                spec: {controllerName: example.com/budget}
                status: {conditions: [{type: Active, status: "True"}]}
                """);
        queue("a", gpus(8), CHECKED, EVICTS_LOWER);
        queue("other", gpus(100));
        worker("w").nodes(1, 8);
    }

    @Test
    void whileTheCheckIsPendingAJobHasQuotaButNoClusterAndNoRoom() {
        FakeJob job = submit(NODE);

        assertThat(job.state()).isEqualTo(State.RESERVED);
        assertThat(job.admission().worker()).isEmpty();
        assertThat(submit(NODE).outcome()).isEqualTo("WaitingForQuota");
        assertThat(submit(in("other").gpus(8)).outcome()).isEqualTo("w");
    }

    @Test
    void quotaIsReservedOnAFullFleetAndTheJobGoesWhereRoomComesFirst() {
        run(in("other").gpus(8));
        FakeJob job = submit(NODE);
        job.passChecks();
        assertThat(job.outcome()).isEqualTo("WaitingForCapacity");

        worker("new").nodes(1, 8);

        assertThat(job.outcome()).isEqualTo("new");
    }

    @Test
    void aJobThatFitsNoClusterReservesNothing() {
        queue("a", gpus(100));

        assertThat(submit(in("a").gpus(9)).outcome()).isEqualTo("FitsNoCluster");
    }

    @Test
    void aJobThatPassesItsChecksIsChargedOnceAndKeepsItsFlavor() {
        queue("a", CHECKED, gpusOfXThenY(16, 16));
        worker("has-y").nodes(2, 8, "model: 'y'");
        FakeJob job = submit(NODE);
        settle();
        worker("has-x", "cost: 0").nodes(2, 8, "model: x");

        job.passChecks();

        assertThat(job.outcome()).isEqualTo("has-y");
        assertThat(submit(NODE.selecting("model: 'y'")).state()).isEqualTo(State.RESERVED);
    }

    @Test
    void aCheckForOneFlavorDoesNotHoldUpJobsOfAnother() {
        queue("a", gpusOfXThenY(8, 8), CHECKED.replace("budget", "budget, onFlavors: ['y']"));
        worker("w").nodes(1, 8, "model: x").nodes(1, 8, "model: 'y'");

        assertThat(submit(2, NODE)).extracting(FakeJob::state).containsExactly(State.DISPATCHED, State.RESERVED);
    }

    @Test
    void aReservationCanBePreempted() {
        FakeJob reserved = submit(NODE);
        settle();

        FakeJob urgent = submit(NODE.priority(1));

        assertThat(victims()).containsExactly(reserved);
        letVictimsLeave();
        assertThat(urgent.state()).isEqualTo(State.RESERVED);
    }

    @Test
    void roomIsTakenFromOthersOnlyOnceTheCheckHasPassed() {
        queue("a", CHECKED, gpus(16));
        FakeJob low = submit(NODE);
        low.passChecks();
        assertThat(low.outcome()).isEqualTo("w");
        FakeJob urgent = submit(NODE.priority(1));
        assertThat(victims()).isEmpty();

        urgent.passChecks();

        assertThat(victims()).containsExactly(low);
        letVictimsLeave();
        assertThat(urgent.outcome()).isEqualTo("w");
    }
}
