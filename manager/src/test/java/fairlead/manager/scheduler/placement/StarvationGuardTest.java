package fairlead.manager.scheduler.placement;

import static fairlead.manager.scheduler.Ask.in;
import static fairlead.manager.scheduler.Specs.IN_COHORT;
import static fairlead.manager.scheduler.Specs.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.manager.scheduler.Ask;
import fairlead.manager.scheduler.SimulatedJob;
import fairlead.manager.scheduler.Simulation;
import fairlead.manager.scheduler.Specs;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Small jobs never stop coming. One ends every minute, and the gang needs what all of them have. */
class StarvationGuardTest extends Simulation {
    private static final Ask GANG = in("gangs").pods(2).gpus(8);
    private static final int PATIENCE = 30;

    @BeforeEach
    void twoQueues() {
        queue("gangs", gpus(100));
        queue("crumbs", gpus(100));
        worker("w").nodes(2, 8);
    }

    @Test
    void aGangThatIsShortOfRoomStartsSoonAfterItsPatienceEnds() {
        assertThat(minutesUntilItStarts(GANG, in("crumbs").gpus(2), 1)).isBetween(PATIENCE, PATIENCE + 8);
    }

    @Test
    void soDoesOneThatIsShortOfQuota() {
        queue("gangs", gpus(16));
        worker("w").nodes(6, 8);

        assertThat(minutesUntilItStarts(GANG, in("gangs").gpus(2), 1)).isBetween(PATIENCE, PATIENCE + 8);
    }

    @Test
    void soDoesOneWhoseQuotaIsLentOut() {
        queue("gangs", IN_COHORT, gpus(16));
        queue("crumbs", IN_COHORT, gpus(0));
        worker("w").nodes(6, 8);

        assertThat(minutesUntilItStarts(GANG, in("crumbs").gpus(2), 1)).isBetween(PATIENCE, PATIENCE + 8);
    }

    @Test
    void soDoesOneAmongSmallJobsThatHaveAllWaitedTooLong() {
        annotateQueue("crumbs", Names.HOLD_ROOM_ANNOTATION, "0s");

        assertThat(minutesUntilItStarts(GANG, in("crumbs").gpus(2), 3)).isBetween(PATIENCE, PATIENCE + 8);
    }

    @Test
    void aJobCanPutItsHoldOffButNotBringItForward() {
        annotateQueue("gangs", Names.HOLD_ROOM_ANNOTATION, "5m");
        Ask small = in("crumbs").gpus(2);
        assertThat(minutesUntilItStarts(GANG.annotated(Names.HOLD_ROOM_ANNOTATION, "0s"), small, 1))
                .isBetween(5, 5 + 8);

        jobs.forEach(SimulatedJob::end);
        assertThat(minutesUntilItStarts(GANG.annotated(Names.HOLD_ROOM_ANNOTATION, "20m"), small, 1))
                .isBetween(20, 20 + 8);

        jobs.forEach(SimulatedJob::end);
        annotateQueue("gangs", Names.HOLD_ROOM_ANNOTATION, "Never");
        assertThat(minutesUntilItStarts(GANG.annotated(Names.HOLD_ROOM_ANNOTATION, "5m"), small, 1))
                .isEqualTo(Integer.MAX_VALUE);
    }

    @Test
    void nobodyIsEvictedToMakeUpForWhatIsHeld() {
        queue("gangs", IN_COHORT, gpus(16));
        queue("lender", IN_COHORT, Specs.RECLAIMS, gpus(16));
        queue("crumbs", IN_COHORT, gpus(0));
        worker("w").nodes(8, 8);
        run(16, in("crumbs").gpus(2));
        starve(GANG);

        submit(in("lender").gpus(2));

        assertThat(victims()).hasSize(1);
    }

    @Test
    void roomIsHeldOnOneClusterOnlyAndAcrossARestart() {
        worker("second").nodes(2, 8);
        List<SimulatedJob> running = run(4, in("crumbs").gpus(8));
        SimulatedJob gang = starve(GANG);
        running.get(0).end();
        running.get(2).end();

        restart();

        assertThat(gang.why().message()).contains("room that comes free on cluster w is held for it");
        assertThat(submit(2, in("crumbs").gpus(8)))
                .extracting(SimulatedJob::outcome)
                .containsExactly("second", "WaitingForCapacity");
    }

    @Test
    void nodesThatTheGangDoesNotNeedStayInUse() {
        worker("w").nodes(1, 4);
        run(in("crumbs").gpus(8));
        starve(GANG);

        assertThat(startedOf(12, in("crumbs").gpus(1))).isEqualTo(4);
    }

    @Test
    void aHigherPriorityMayTakeWhatIsHeld() {
        run(in("crumbs").gpus(8));
        starve(GANG);

        assertThat(submit(in("crumbs").gpus(8)).state()).isEqualTo(State.WAITING);
        assertThat(submit(in("crumbs").gpus(8).priority(1)).outcome()).isEqualTo("w");
    }

    @Test
    void twoStarvingGangsDoNotWaitForEachOther() {
        SimulatedJob running = run(in("crumbs").gpus(8));
        SimulatedJob first = submit(GANG);
        SimulatedJob second = starve(in("crumbs").pods(2).gpus(8));

        running.end();
        assertThat(first.outcome()).isEqualTo("w");
        first.end();
        assertThat(second.outcome()).isEqualTo("w");
    }

    private SimulatedJob starve(Ask ask) {
        SimulatedJob job = submit(ask);
        pass(Duration.ofMinutes(PATIENCE));
        settle();
        return job;
    }

    private int minutesUntilItStarts(Ask large, Ask small, int arrivalsEachMinute) {
        run(8, small);
        SimulatedJob gang = submit(large);
        for (int minute = 1; minute <= 2 * PATIENCE; minute++) {
            submit(arrivalsEachMinute, small);
            pass(Duration.ofSeconds(60 - arrivalsEachMinute));
            jobsThatAre(State.DISPATCHED).get(0).end();
            if (gang.state() == State.DISPATCHED) {
                return minute;
            }
        }
        return Integer.MAX_VALUE;
    }
}
