package fairlead.bench.replay;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;

import fairlead.api.Json;
import fairlead.api.nodes.PodSet;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("harness")
class ReplayTest {
    private static final Offset<Double> EXACTLY = within(1e-9);

    /** Of its 10 GPUs, the language team has 4 and may borrow 4. */
    private static final List<Fleet.Shape> SMALL = List.of(new Fleet.Shape(1, 8), new Fleet.Shape(1, 2));

    private int jobs;

    @Test
    void onlyTheMeasuredTimeCountsAsBusyButAWaitCountsUntilItEnds() {
        Outcome outcome = replay(60, 120, job(8, 0, 0, 90), job(8, 0, 60, 90), job(8, 0, 90, 10));

        assertThat(outcome.percentBusy()).isCloseTo(80, EXACTLY);
        assertThat(outcome.percentIdleOnHeldNodes() + outcome.percentIdleOnOtherNodes())
                .isCloseTo(20, EXACTLY);
        assertThat(outcome.hoursWaited(gpus -> true, 50)).isCloseTo(0.5, EXACTLY);
        assertThat(outcome.hoursWaited(gpus -> true, 95)).isCloseTo(1.5, EXACTLY);
    }

    @Test
    void aVictimRepeatsItsWorkSinceTheLastCheckpointAndWaitsAgain() {
        Outcome outcome = replay(0, 240, job(8, 0, 0, 120), job(4, 1000, 90, 30));

        assertThat(outcome.evictions()).isOne();
        assertThat(outcome.gpuHoursLost()).isCloseTo(8 * 0.5, EXACTLY);
        assertThat(outcome.percentBusy()).isCloseTo(100 * (8 * 2.5 + 4 * 0.5) / 40, EXACTLY);
        assertThat(outcome.percentBusyWithWorkThatIsKept()).isCloseTo(100 * (8 * 2 + 4 * 0.5) / 40, EXACTLY);
        assertThat(outcome.hoursWaited(gpus -> gpus == 8, 50)).isCloseTo(0.5, EXACTLY);
    }

    @Test
    void aJobThatNeverStartsFailsTheReplay() {
        assertThatIllegalStateException()
                .isThrownBy(() -> replay(0, 60, job(16, 0, 0, 10)))
                .withMessageContaining("still wait");
    }

    @Test
    void anErrorIsAPartOfTheWaitToComeAndNoEstimateIsTheWorst() {
        List<Outcome.Estimate> estimates = List.of(
                new Outcome.Estimate(
                        Outcome.Occasion.SURVEY, minute(0), minute(100), Optional.of(minute(190)), minute(200)),
                new Outcome.Estimate(
                        Outcome.Occasion.SURVEY, minute(0), minute(100), Optional.of(minute(250)), minute(200)),
                new Outcome.Estimate(Outcome.Occasion.SURVEY, minute(0), minute(100), Optional.empty(), minute(200)));
        Outcome outcome = new Outcome(new Trace(List.of(), minute(0), minute(60)), 10, List.of(), estimates, List.of());

        assertThat(outcome.percentError(any -> true, 1)).isCloseTo(10, EXACTLY);
        assertThat(outcome.percentError(any -> true, 50)).isCloseTo(50, EXACTLY);
        assertThat(outcome.percentError(any -> true, 95)).isInfinite();
    }

    @Test
    void anEstimateIsJudgedByTheStartThatFollowsIt() {
        TraceJob endsInHalfItsLimit = new TraceJob(jobs++, Team.LANGUAGE, 0, 8, minute(0), Duration.ofHours(10), 2);
        Outcome outcome = replay(0, 60, endsInHalfItsLimit, job(8, 0, 0, 10));

        assertThat(outcome.percentEstimated()).isEqualTo(100);
        assertThat(outcome.percentError(Outcome.Estimate::isForNewcomer, 50)).isCloseTo(100, within(1.0));
    }

    @Test
    void atSubmissionOnlyAJobThatMustWaitIsAskedAndALaterJobThatPassesItIsItsError() {
        TraceJob startsAtOnce = job(8, 1000, 0, 60);
        jobs = 5;
        Outcome outcome = replay(0, 60, startsAtOnce, job(8, 0, 10, 10), job(8, 100, 20, 50));

        assertThat(outcome.count(Outcome.Estimate::isAtSubmission)).isOne();
        assertThat(outcome.percentError(Outcome.Estimate::isAtSubmission, 50)).isCloseTo(50, EXACTLY);
    }

    @Test
    void theFleetRefusesWhatPassesANodeOrAQuota() {
        PodSet fourGpus = PodSet.parse("main", 1, Json.MAPPER.readTree("""
                        {"spec": {"containers": [{"resources": {"limits": {"nvidia.com/gpu": 4}}}]}}"""));
        Fleet fleet = new Fleet(SMALL);
        fleet.bind(job(4, 0, 0, 1), "worker-000", fourGpus, List.of());

        assertThatIllegalStateException()
                .isThrownBy(() -> fleet.bind(job(4, 0, 0, 1), "worker-001", fourGpus, List.of()))
                .withMessageContaining("no room");
        assertThatIllegalStateException()
                .isThrownBy(() -> fleet.bind(job(8, 0, 0, 1), "worker-000", fourGpus, List.of()))
                .withMessageContaining("may use only 8");
    }

    @Test
    void aSeedAlwaysGivesTheSameJobsWhichAreMoreThanTheFleetCanRun() {
        Trace trace = Trace.of(1, Duration.ofDays(1), 100);

        assertThat(trace).isEqualTo(Trace.of(1, Duration.ofDays(1), 100));
        assertThat(trace.jobs().stream()
                        .mapToDouble(job -> job.gpuHours(job.length()))
                        .sum())
                .isGreaterThan(
                        100.0 * Duration.between(Trace.START, trace.until()).toHours());
        assertThat(trace.jobs())
                .allSatisfy(job -> assertThat(job.timeLimitFor(job.length()))
                        .isBetween(job.length(), job.length().multipliedBy(3)));
    }

    private static Outcome replay(int fromMinute, int untilMinute, TraceJob... jobs) {
        return Replay.of(
                new Trace(List.of(jobs), minute(fromMinute), minute(untilMinute)), SMALL, SchedulerConfig.DEFAULT);
    }

    private TraceJob job(int gpus, int priority, int submittedMinute, int minutes) {
        return new TraceJob(jobs++, Team.LANGUAGE, priority, gpus, minute(submittedMinute), ofMinutes(minutes), 1);
    }

    private static Instant minute(int minute) {
        return Trace.START.plus(ofMinutes(minute));
    }
}
