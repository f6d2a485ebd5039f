package fairlead.manager.scheduler.placement;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.IN_COHORT;
import static fairlead.manager.scheduler.harness.QueueSpecs.RECLAIMS;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Small jobs never stop coming. A small job ends every minute, and the gang needs the GPUs of all eight that run. */
class StarvationTest extends SchedulerHarness {
    private static final JobRequest GANG = in("gangs").pods(2).gpus(8);
    private static final int HOLD_AFTER_MINUTES = 30;

    @BeforeEach
    void twoQueues() {
        queue("gangs", gpus(100));
        queue("small-jobs", gpus(100));
        worker("w").nodes(2, 8);
    }

    @Test
    void aGangThatIsShortOfRoomStartsSoonAfterItsHoldBegins() {
        assertThat(minutesUntilItStarts(GANG, in("small-jobs").gpus(2), 1))
                .isBetween(HOLD_AFTER_MINUTES, HOLD_AFTER_MINUTES + 8);
    }

    @Test
    void aGangThatIsShortOfQuotaStartsSoonAfterItsHoldBegins() {
        queue("gangs", gpus(16));
        worker("w").nodes(6, 8);

        assertThat(minutesUntilItStarts(GANG, in("gangs").gpus(2), 1))
                .isBetween(HOLD_AFTER_MINUTES, HOLD_AFTER_MINUTES + 8);
    }

    @Test
    void aGangWhoseQuotaIsLentOutStartsSoonAfterItsHoldBegins() {
        queue("gangs", IN_COHORT, gpus(16));
        queue("small-jobs", IN_COHORT, gpus(0));
        worker("w").nodes(6, 8);

        assertThat(minutesUntilItStarts(GANG, in("small-jobs").gpus(2), 1))
                .isBetween(HOLD_AFTER_MINUTES, HOLD_AFTER_MINUTES + 8);
    }

    @Test
    void aGangAmongSmallJobsThatAllStarveStartsSoonAfterItsHoldBegins() {
        annotateQueue("small-jobs", Names.HOLD_ROOM_ANNOTATION, "0s");

        assertThat(minutesUntilItStarts(GANG, in("small-jobs").gpus(2), 3))
                .isBetween(HOLD_AFTER_MINUTES, HOLD_AFTER_MINUTES + 8);
    }

    @Test
    void aJobCanPutItsHoldOffButNotBringItForward() {
        annotateQueue("gangs", Names.HOLD_ROOM_ANNOTATION, "5m");
        JobRequest small = in("small-jobs").gpus(2);
        assertThat(minutesUntilItStarts(GANG.annotated(Names.HOLD_ROOM_ANNOTATION, "0s"), small, 1))
                .isBetween(5, 5 + 8);

        jobs.forEach(FakeJob::end);
        assertThat(minutesUntilItStarts(GANG.annotated(Names.HOLD_ROOM_ANNOTATION, "20m"), small, 1))
                .isBetween(20, 20 + 8);

        jobs.forEach(FakeJob::end);
        annotateQueue("gangs", Names.HOLD_ROOM_ANNOTATION, "Never");
        assertThat(minutesUntilItStarts(GANG.annotated(Names.HOLD_ROOM_ANNOTATION, "5m"), small, 1))
                .isEqualTo(Integer.MAX_VALUE);
    }

    @Test
    void nobodyIsEvictedToMakeUpForWhatIsHeld() {
        queue("gangs", IN_COHORT, gpus(16));
        queue("lender", IN_COHORT, RECLAIMS, gpus(16));
        queue("small-jobs", IN_COHORT, gpus(0));
        worker("w").nodes(8, 8);
        run(16, in("small-jobs").gpus(2));
        starve(GANG);

        submit(in("lender").gpus(2));

        assertThat(victims()).hasSize(1);
    }

    @Test
    void roomIsHeldOnOneClusterOnlyAndAcrossARestart() {
        worker("second").nodes(2, 8);
        List<FakeJob> running = run(4, in("small-jobs").gpus(8));
        FakeJob gang = starve(GANG);
        running.get(0).end();
        running.get(2).end();

        restart();

        assertThat(gang.why().message()).contains("room that comes free on cluster w is held for it");
        assertThat(submit(2, in("small-jobs").gpus(8)))
                .extracting(FakeJob::outcome)
                .containsExactly("second", "WaitingForCapacity");
    }

    @Test
    void nodesThatTheGangDoesNotNeedStayInUse() {
        worker("w").nodes(1, 4);
        run(in("small-jobs").gpus(8));
        starve(GANG);

        assertThat(startedOf(12, in("small-jobs").gpus(1))).isEqualTo(4);
    }

    @Test
    void aHigherPriorityMayTakeWhatIsHeld() {
        run(in("small-jobs").gpus(8));
        starve(GANG);

        assertThat(submit(in("small-jobs").gpus(8)).state()).isEqualTo(State.WAITING);
        assertThat(submit(in("small-jobs").gpus(8).priority(1)).outcome()).isEqualTo("w");
    }

    @Test
    void twoStarvingGangsDoNotWaitForEachOther() {
        FakeJob running = run(in("small-jobs").gpus(8));
        FakeJob first = submit(GANG);
        FakeJob second = starve(in("small-jobs").pods(2).gpus(8));

        running.end();
        assertThat(first.outcome()).isEqualTo("w");
        first.end();
        assertThat(second.outcome()).isEqualTo("w");
    }

    private FakeJob starve(JobRequest request) {
        FakeJob job = submit(request);
        pass(Duration.ofMinutes(HOLD_AFTER_MINUTES));
        settle();
        return job;
    }

    private int minutesUntilItStarts(JobRequest large, JobRequest small, int arrivalsEachMinute) {
        run(8, small);
        FakeJob gang = submit(large);
        for (int minute = 1; minute <= 2 * HOLD_AFTER_MINUTES; minute++) {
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
