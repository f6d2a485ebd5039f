package fairlead.manager.scheduler;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.EVICTS_LOWER;
import static fairlead.manager.scheduler.harness.QueueSpecs.GPU;
import static fairlead.manager.scheduler.harness.QueueSpecs.IN_COHORT;
import static fairlead.manager.scheduler.harness.QueueSpecs.cpus;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpusOfXThenY;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.scheduler.explain.WaitReasons;
import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import fairlead.manager.scheduler.workload.Placement;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The work that a change costs is counted in plans, and must not grow with the jobs that it does nothing for. */
class LongQueueTest extends SchedulerHarness {
    @Test
    void aFreedNodeIsPlannedForTheJobThatTakesItAndNotForThoseThatAreAlike() {
        queue("q", gpus(10_000));
        worker("a").nodes(2, 8);
        List<FakeJob> running = run(2, in("q").gpus(8));
        List<FakeJob> waiting = submit(900, in("q").gpus(8));
        settle();

        running.get(0).end();

        assertThat(plansInOneCycle()).isEqualTo(1);
        assertThat(started(waiting)).isEqualTo(1);
        assertThat(waiting.get(0).outcome()).isEqualTo("a");
    }

    @Test
    void aFreedNodeIsNotPlannedForJobsThatAllDifferAndDoNotFitIt() {
        queue("q", gpus(100_000));
        worker("a").nodes(200, 8);
        List<FakeJob> running = run(200, in("q").gpus(8));
        IntStream.rangeClosed(2, 200).forEach(pods -> submit(in("q").gpus(8).pods(pods)));
        FakeJob last = submit(in("q").gpus(8));
        settle();

        running.get(0).end();

        assertThat(plansInOneCycle()).isEqualTo(1);
        assertThat(last.outcome()).isEqualTo("a");
    }

    @Test
    void roomThatIsHeldIsPlannedForNoJobUntilItIsWhole() {
        queue("q", gpus(10_000));
        worker("a").nodes(1, 100);
        List<FakeJob> running = run(2, in("q").gpus(50));
        FakeJob large = submit(in("q").gpus(100));
        IntStream.rangeClosed(1, 50).forEach(each -> submit(in("q").gpus(each)));
        pass(Duration.ofHours(1));
        assertThat(large.why().message()).contains("is held for it");

        running.get(0).end();

        assertThat(plansInOneCycle()).isZero();
        assertThat(started(jobs)).isEqualTo(1);

        running.get(1).end();

        assertThat(plansInOneCycle()).isEqualTo(1);
        assertThat(large.outcome()).isEqualTo("a");
    }

    @Test
    void aJobTakesTheReasonOfLikeJobsUntilItsTurnComesOrTheQueueChanges() {
        queue("q", gpus(10_000));
        worker("a").nodes(1, 8);
        FakeJob small = run(in("q").gpus(1));
        run(in("q").gpus(4));
        WaitReasons reasons = new WaitReasons();
        assertThat(reasonOf(submit(in("q").gpus(8)), reasons, false)).contains("nearest: a, 3");

        small.end();
        FakeJob second = submit(in("q").gpus(8));

        assertThat(reasonOf(second, reasons, false)).contains("nearest: a, 3");
        assertThat(reasonOf(second, reasons, true)).contains("nearest: a, 4");
        queue("q", gpus(5));
        assertThat(reasonOf(second, reasons, false)).contains("raise the quota");
    }

    private String reasonOf(FakeJob job, WaitReasons reasons, boolean isItsTurn) {
        settle();
        return ((Placement.Wait) reasons.of(snapshot(), List.of(job.key), key -> isItsTurn)
                        .get(job.key))
                .why()
                .message();
    }

    @Test
    void whatIsRememberedOfLikeJobsOutlastsAQuotaThatIsRaisedAndRestored() {
        queue("q", gpusOfXThenY(8, 8));
        worker("w").nodes(2, 8, "model: x").nodes(2, 8, "model: 'y'");
        run(in("q").gpus(8).selecting("model: x")).end();
        run(in("q").gpus(8).selecting("model: 'y'"));
        queue("q", gpusOfXThenY(16, 8));
        settle();
        queue("q", gpusOfXThenY(8, 8));
        settle();

        assertThat(submit(in("q").gpus(8).selecting("model: x")).outcome()).isEqualTo("w");
    }

    @Test
    void jobsForWhichNothingCanBeHeldAreNotPlannedFor() {
        queue("q", gpus(10_000));
        worker("a").nodes(1, 100).leaveFree("n0", GPU, 50);
        FakeJob small = run(in("q").gpus(1));
        IntStream.rangeClosed(60, 100).forEach(each -> submit(in("q").gpus(each)));
        pass(Duration.ofHours(1));
        settle();

        small.end();

        assertThat(plansInOneCycle()).isZero();
    }

    @Test
    void aJobThatCouldFindNoVictimsIsNotPlannedForUntilItCan() {
        queue("q", gpus(10_000), EVICTS_LOWER);
        worker("a").nodes(6, 100);
        FakeJob peer = run(in("q").gpus(1).priority(5));
        List<FakeJob> low = run(59, in("q").gpus(10));
        FakeJob urgent = submit(in("q").gpus(100).pods(6).priority(5));
        assertThat(urgent.outcome()).isEqualTo("WaitingForCapacity");

        low.get(0).end();
        assertThat(plansInOneCycle()).isZero();

        peer.end();
        assertThat(plansInOneCycle()).isEqualTo(1);
        assertThat(jobsThatAre(State.LEAVING)).hasSize(58);
        assertThat(urgent.outcome()).isEqualTo("WaitingForPreemptedWorkloads");
    }

    @Test
    void manyPreemptorsFindTheirVictimsInOneCycleAndInTheirOrder() {
        queue("q", gpus(10_000), EVICTS_LOWER);
        worker("a").nodes(5, 8);
        run(40, in("q").gpus(1));
        List<FakeJob> urgent = submit(50, in("q").gpus(1).priority(5));

        schedule();

        assertThat(jobsThatAre(State.LEAVING)).hasSize(40);
        letVictimsLeave();
        assertThat(jobsThatAre(State.DISPATCHED)).isEqualTo(urgent.subList(0, 40));
    }

    @Test
    void aCycleThatEndsEarlyLetsNoJobOvertakeAndTheNextGoesOn() {
        queue("q", gpus(40), EVICTS_LOWER, IN_COHORT);
        queue("relative", cpus(1), IN_COHORT);
        queue("stranger", gpus(1));
        worker("a").nodes(6, 8);
        run(40, in("q").gpus(1));
        submit(20, in("q").gpus(2).priority(5));
        FakeJob relative = submit(in("relative").cpus(1));
        FakeJob stranger = submit(in("stranger").gpus(1));
        maxChangesPerCycle = 16;

        schedule();

        assertThat(jobsThatAre(State.LEAVING)).hasSize(16);
        assertThat(jobsThatAre(State.WAITING)).contains(relative, stranger);
        assertThat(victims()).hasSize(40);
        assertThat(relative.outcome()).isEqualTo("a");
        assertThat(stranger.outcome()).isEqualTo("a");
    }
}
