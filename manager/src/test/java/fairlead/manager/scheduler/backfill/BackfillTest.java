package fairlead.manager.scheduler.backfill;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.EVICTS_LOWER;
import static fairlead.manager.scheduler.harness.QueueSpecs.IN_COHORT;
import static fairlead.manager.scheduler.harness.QueueSpecs.RECLAIMS;
import static fairlead.manager.scheduler.harness.QueueSpecs.STRICT;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpusOf;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpusOfXThenY;
import static fairlead.manager.scheduler.harness.QueueSpecs.group;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.workload.TimeLimit;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Unless a test says otherwise, the gang needs both nodes of the cluster, and gets a hold as soon as it waits. */
class BackfillTest extends SchedulerHarness {
    private static final JobRequest NODE = in("q").gpus(8);
    private static final JobRequest GANG = NODE.pods(2);

    @BeforeEach
    void oneQueueAndTwoNodes() {
        queue("q", gpus(100));
        annotateQueue("q", Names.HOLD_ROOM_ANNOTATION, "0s");
        worker("w").nodes(2, 8);
    }

    @Test
    void heldRoomTakesOnlyAJobThatEndsInTimeThoughLongerOnesAreAhead() {
        FakeJob running = run(lasting(60, NODE));
        FakeJob gang = waiting(GANG);

        FakeJob endless = waiting(NODE);
        FakeJob tooLong = waiting(lasting(61, NODE));
        FakeJob brief = run(lasting(59, NODE));

        assertThat(endless.why().message()).contains("time limit and grace period end by 1970-01-01T01:00:01Z");
        brief.end();
        running.end();
        assertThat(gang.outcome()).isEqualTo("w");
        assertThat(started(List.of(endless, tooLong))).isZero();
    }

    @Test
    void theGracePeriodCounts() {
        run(lasting(60, NODE));
        waiting(GANG);

        waiting(NODE.limitedTo(new TimeLimit(Optional.of(Duration.ofMinutes(50)), Duration.ofMinutes(11))));
        run(NODE.limitedTo(new TimeLimit(Optional.of(Duration.ofMinutes(50)), Duration.ofMinutes(9))));
    }

    @Test
    void nothingIsLentWhileOnlyAJobWithoutALimitIsInTheWay() {
        run(NODE);
        waiting(GANG);

        waiting(lasting(1, NODE));
    }

    @Test
    void aJobWithoutALimitDoesNotShortenTheWaitForOneThatHasALimit() {
        run(in("q").gpus(4));
        run(lasting(60, in("q").gpus(4)));
        waiting(GANG);

        run(lasting(59, NODE));
    }

    @Test
    void backfillCanBeTurnedOff() {
        configure(SchedulerConfig.DEFAULT.withoutBackfill());
        run(lasting(60, NODE));
        waiting(GANG);

        waiting(lasting(1, NODE));
    }

    @Test
    void anEarlyEndShortensWhatIsLent() {
        FakeJob longest = run(lasting(600, in("q").gpus(4)));
        run(lasting(60, in("q").gpus(4)));
        waiting(GANG);
        queue("another", gpus(100));

        longest.end();

        waiting(lasting(61, in("another").gpus(8)));
    }

    @Test
    void aCommitDropsABackfillThatHasBecomeTooLate() {
        run(lasting(60, NODE));
        waiting(GANG);
        submit(lasting(59, NODE));

        betweenPlanAndCommit(() -> {
                    advanceClock(Duration.ofMinutes(2));
                    submit(NODE);
                })
                .assertDropped();
    }

    @Test
    void aNewLeaderLendsForTheSameTime() {
        run(lasting(60, NODE));
        waiting(GANG);
        pass(Duration.ofMinutes(30));

        restart();

        waiting(lasting(31, NODE));
        run(lasting(29, NODE));
    }

    @Test
    void heldQuotaIsLentToo() {
        queue("q", gpus(16));
        worker("w").nodes(4, 8);
        run(lasting(60, NODE));
        waiting(GANG);

        waiting(lasting(61, NODE));
        run(lasting(59, NODE));
    }

    @Test
    void quotaThatComesBackInTimeIsNotHeld() {
        queue("q", gpus(20));
        worker("w").nodes(2, 4);
        run(lasting(60, NODE));
        waiting(GANG);

        assertThat(startedOf(2, in("q").gpus(4))).isEqualTo(1);
    }

    @Test
    void theCohortMayBorrowWhatTheHeadOfAStrictQueueWaitsForButItsOwnQueueKeepsItsOrder() {
        queue("q", IN_COHORT, STRICT, gpus(16));
        annotateQueue("q", Names.HOLD_ROOM_ANNOTATION, "Never");
        queue("borrower", IN_COHORT, gpus(0));
        worker("w").nodes(4, 8);
        run(lasting(60, NODE));
        waiting(GANG);

        waiting(lasting(1, NODE));
        waiting(lasting(61, in("borrower").gpus(8)));
        run(lasting(59, in("borrower").gpus(8)));
    }

    @Test
    void roomIsHeldOnTheClusterThatIsReadyFirstThoughAnotherIsEmptier() {
        run(2, lasting(60, NODE));
        worker("emptier").nodes(2, 8);
        run(lasting(600, NODE));

        waiting(GANG);

        assertThat(heldCluster()).isEqualTo("w");
        assertThat(run(NODE).outcome()).isEqualTo("emptier");
    }

    @Test
    void roomIsHeldInTheFlavorThatIsReadyFirst() {
        queue("q", gpusOfXThenY(100, 100));
        worker("of-x").nodes(2, 8, "model: 'x'");
        worker("of-y").nodes(2, 8, "model: 'y'");
        run(lasting(600, GANG));
        run(lasting(60, GANG));

        waiting(GANG);

        assertThat(heldCluster()).isEqualTo("of-y");
    }

    @Test
    void aHoldMovesOnWhenAJobOverrunsItsLimit() {
        run(lasting(60, GANG));
        worker("later").nodes(2, 8);
        run(lasting(600, GANG));
        waiting(GANG);
        assertThat(heldCluster()).isEqualTo("w");

        pass(Duration.ofMinutes(61));

        assertThat(heldCluster()).isEqualTo("later");
    }

    @Test
    void aJobThatTheGangMayPreemptUsesTheRoomUntilTheGangNeedsIt() {
        queue("q", EVICTS_LOWER, gpus(16));
        FakeJob running = run(NODE.priority(1));
        FakeJob gang = waiting(GANG.priority(1));

        FakeJob lowly = run(NODE);
        assertThat(victims()).isEmpty();

        running.end();
        assertThat(victims()).containsExactly(lowly);
        lowly.leave();
        assertThat(gang.outcome()).isEqualTo("w");
    }

    @Test
    void aJobBehindTheGangDoesNotGetTheRoomByPreemptingABackfilledJob() {
        queue("q", EVICTS_LOWER, gpus(100));
        run(NODE.priority(1));
        waiting(GANG.priority(1));
        FakeJob lowly = run(NODE);

        waiting(NODE.priority(1));
        assertThat(victims()).isEmpty();

        submit(NODE.priority(2));
        assertThat(victims()).containsExactly(lowly);
    }

    @Test
    void aJobBehindTheGangDoesNotGetHeldQuotaByReclaimingItFromABackfilledJob() {
        queue("q", IN_COHORT, RECLAIMS, gpus(16));
        queue("borrower", IN_COHORT, gpus(0));
        worker("w").nodes(4, 8);
        FakeJob running = run(lasting(60, NODE));
        FakeJob gang = waiting(GANG);
        FakeJob borrowing = run(lasting(30, in("borrower").gpus(8)));

        waiting(lasting(600, NODE));
        assertThat(victims()).isEmpty();

        FakeJob brief = submit(lasting(10, NODE));
        assertThat(victims()).containsExactly(borrowing);
        borrowing.end();
        brief.end();
        running.end();
        assertThat(gang.outcome()).isEqualTo("w");
    }

    @Test
    void aJobBehindTheGangReclaimsAFlavorThatIsNotHeld() {
        queue("q", IN_COHORT, RECLAIMS, gpusOfXThenY(16, 8));
        queue("borrower", IN_COHORT, gpusOfXThenY(0, 0));
        worker("models").nodes(2, 8, "model: x").nodes(1, 8, "model: 'y'");
        run(lasting(60, NODE.selecting("model: x")));
        waiting(GANG.selecting("model: x"));
        FakeJob borrowing = run(lasting(30, in("borrower").gpus(8).selecting("model: 'y'")));

        submit(lasting(600, NODE.selecting("model: 'y'")));

        assertThat(victims()).containsExactly(borrowing);
    }

    @Test
    void aLenderKeepsOffHeldNodesUnlessTheGangWouldBorrow() {
        queue("q", IN_COHORT, gpus(24));
        queue("lender", IN_COHORT, RECLAIMS, gpus(8));
        queue("borrower", IN_COHORT, gpus(0));
        run(NODE);
        FakeJob borrowing = run(in("borrower").gpus(8));
        waiting(GANG);

        waiting(in("lender").gpus(8));
        assertThat(victims()).isEmpty();

        queue("q", gpus(16));
        assertThat(victims()).containsExactly(borrowing);
    }

    @Test
    void aJobThatWouldBeSlowToPreemptIsKeptOut() {
        queue("q", EVICTS_LOWER, gpus(100));
        run(NODE.priority(1));
        waiting(GANG.priority(1));

        waiting(NODE.limitedTo(new TimeLimit(Optional.empty(), Duration.ofMinutes(10))));
        annotateQueue("q", Names.MIN_RUNTIME_ANNOTATION, "10m");
        waiting(NODE);
    }

    @Test
    void aJobThatTheGangMayPreemptDoesNotLengthenWhatIsLent() {
        queue("q", EVICTS_LOWER, gpus(100));
        run(lasting(600, in("q").gpus(4)));
        run(lasting(60, in("q").gpus(4).priority(1)));
        waiting(GANG.priority(1));

        waiting(lasting(61, NODE.priority(1)));
    }

    @Test
    void aQueueWithoutQuotaBackfillsForAGangThatReclaimsButAQueueWithQuotaDoesNot() {
        queue("q", IN_COHORT, RECLAIMS, gpus(24));
        queue("scavenger", IN_COHORT, gpus(0));
        queue("neighbour", IN_COHORT, gpus(8));
        FakeJob running = run(NODE);
        FakeJob gang = waiting(GANG);

        waiting(in("neighbour").gpus(8));
        FakeJob scavenging = run(in("scavenger").gpus(8));

        running.end();
        assertThat(victims()).containsExactly(scavenging);
        scavenging.leave();
        assertThat(gang.outcome()).isEqualTo("w");
    }

    @Test
    void theQueueOfAGangThatWillReclaimBorrowsOnlyOtherFlavors() {
        queue("q", IN_COHORT, RECLAIMS, gpusOfXThenY(24, 0));
        queue("lender", IN_COHORT, gpusOfXThenY(16, 8));
        queue("scavenger", IN_COHORT, group(gpusOf("x", 0)));
        worker("of-x").nodes(2, 8, "model: 'x'");
        worker("small-of-x").nodes(1, 4, "model: 'x'");
        worker("of-y").nodes(1, 8, "model: 'y'");
        run(NODE);
        waiting(GANG);
        run(in("scavenger").gpus(8));

        assertThat(run(in("q").gpus(4)).outcome()).isEqualTo("of-y");
    }

    @Test
    void aClusterThatIsBeingDrainedTakesOnlyJobsThatEndInTimeAndGetsNoHold() {
        worker("w", "drainDeadline: '1970-01-01T01:00:00Z'");

        waiting(NODE);
        waiting(lasting(60, NODE));
        run(lasting(30, NODE));
        waiting(lasting(10, GANG));
        assertThat(nominations()).isEmpty();

        pass(Duration.ofMinutes(31));
        waiting(lasting(30, NODE));
        run(lasting(20, NODE));
    }

    private static JobRequest lasting(int minutes, JobRequest request) {
        return request.limitedTo(Duration.ofMinutes(minutes));
    }

    private FakeJob waiting(JobRequest request) {
        FakeJob job = submit(request);
        assertThat(job.state()).isEqualTo(State.WAITING);
        return job;
    }

    private String heldCluster() {
        settle();
        return nominations().get(0).cluster().orElseThrow();
    }
}
