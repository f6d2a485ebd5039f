package fairlead.manager.scheduler;

import static fairlead.manager.scheduler.Ask.in;
import static fairlead.manager.scheduler.Specs.EVICTS_LOWER;
import static fairlead.manager.scheduler.Specs.gpus;
import static fairlead.manager.scheduler.Specs.gpusOfXThenY;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.queues.HubTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** With another controller's admission check, quota is reserved first and the cluster is chosen once it has passed. */
class ReservationsTest extends Simulation {
    private static final String CHECKED =
            "admissionChecksStrategy: {admissionChecks: [{name: dispatch}, {name: budget}]}";
    private static final Ask NODE = in("a").gpus(8);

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
        SimulatedJob job = submit(NODE);

        assertThat(job.state()).isEqualTo(State.RESERVED);
        assertThat(job.admission().cluster()).isEmpty();
        assertThat(submit(NODE).outcome()).isEqualTo("WaitingForQuota");
        assertThat(submit(in("other").gpus(8)).outcome()).isEqualTo("w");
    }

    @Test
    void quotaIsReservedOnAFullFleetAndTheJobGoesWhereRoomComesFirst() {
        run(in("other").gpus(8));
        SimulatedJob job = submit(NODE);
        job.clear();
        assertThat(job.outcome()).isEqualTo("WaitingForCapacity");

        worker("new").nodes(1, 8);

        assertThat(job.outcome()).isEqualTo("new");
    }

    @Test
    void aHopelessJobReservesNothing() {
        queue("a", gpus(100));

        assertThat(submit(in("a").gpus(9)).outcome()).isEqualTo("FitsNoCluster");
    }

    @Test
    void aClearedJobIsChargedOnceAndKeepsItsFlavor() {
        queue("a", CHECKED, gpusOfXThenY(16, 16));
        worker("has-y").nodes(2, 8, "model: 'y'");
        SimulatedJob job = submit(NODE);
        settle();
        worker("has-x", "cost: 0").nodes(2, 8, "model: x");

        job.clear();

        assertThat(job.outcome()).isEqualTo("has-y");
        assertThat(submit(NODE.selecting("model: 'y'")).state()).isEqualTo(State.RESERVED);
    }

    @Test
    void aCheckForOneFlavorDoesNotHoldUpJobsOfAnother() {
        queue("a", gpusOfXThenY(8, 8), CHECKED.replace("budget", "budget, onFlavors: ['y']"));
        worker("w").nodes(1, 8, "model: x").nodes(1, 8, "model: 'y'");

        assertThat(submit(2, NODE)).extracting(SimulatedJob::state).containsExactly(State.DISPATCHED, State.RESERVED);
    }

    @Test
    void aReservationCanBePreempted() {
        SimulatedJob reserved = submit(NODE);
        settle();

        SimulatedJob urgent = submit(NODE.priority(1));

        assertThat(victims()).containsExactly(reserved);
        letVictimsLeave();
        assertThat(urgent.state()).isEqualTo(State.RESERVED);
    }

    @Test
    void roomIsTakenFromOthersOnlyOnceTheCheckHasPassed() {
        queue("a", CHECKED, gpus(16));
        SimulatedJob low = submit(NODE);
        low.clear();
        assertThat(low.outcome()).isEqualTo("w");
        SimulatedJob urgent = submit(NODE.priority(1));
        assertThat(victims()).isEmpty();

        urgent.clear();

        assertThat(victims()).containsExactly(low);
        letVictimsLeave();
        assertThat(urgent.outcome()).isEqualTo("w");
    }
}
