package fairlead.manager.scheduler.estimate;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.EVICTS_LOWER;
import static fairlead.manager.scheduler.harness.QueueSpecs.STRICT;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.scheduler.estimate.StartEstimate.At;
import fairlead.manager.scheduler.estimate.StartEstimate.Basis;
import fairlead.manager.scheduler.estimate.StartEstimate.Unknown;
import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.quota.Pricing;
import fairlead.manager.scheduler.snapshot.ClusterInfo;
import fairlead.manager.scheduler.snapshot.ReviewBook;
import fairlead.manager.scheduler.workload.PendingWorkload;
import fairlead.manager.scheduler.workload.TimeLimit;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One node of eight GPUs. Every job is queued at the same instant, and those that fit start then. */
class StartEstimatorTest extends SchedulerHarness {
    private static final JobRequest NODE = in("a").gpus(8);
    private static final JobRequest HOUR = NODE.limitedTo(ofHours(1));
    private static final RunTimes THREE_HOURS =
            (workload, soFar) -> Optional.of(ofHours(3)).filter(length -> length.compareTo(soFar) > 0);

    private RunTimes runTimes = RunTimes.UNKNOWN;

    @BeforeEach
    void oneNode() {
        queue("a", gpus(100));
        worker("w").nodes(1, 8);
    }

    @Test
    void eachJobStartsWhenTheTimeOfThoseAheadIsUp() {
        add(HOUR);
        FakeJob second = add(NODE.limitedTo(
                new TimeLimit(Optional.of(ofHours(2)), ofMinutes(5).plus(Timeouts.STOP_MARGIN))));
        FakeJob third = add(NODE);
        pass(ofMinutes(10));

        assertThat(estimateOf(second)).isEqualTo(at(60, Basis.TIME_LIMITS));
        assertThat(estimateOf(third)).isEqualTo(at(180, Basis.TIME_LIMITS));
    }

    @Test
    void aJobWaitsForQuotaAlthoughThereIsRoom() {
        queue("a", gpus(8));
        worker("w").nodes(3, 8);
        add(HOUR);

        assertThat(estimateOf(add(NODE))).isEqualTo(at(60, Basis.TIME_LIMITS));
    }

    @Test
    void aGangWaitsForTheClusterThatIsWholeFirst() {
        worker("w").nodes(1, 8);
        add(HOUR);
        add(NODE.limitedTo(ofHours(9)));
        worker("v").nodes(2, 8);
        add(NODE.limitedTo(ofHours(2)));
        add(NODE.limitedTo(ofHours(3)));

        assertThat(estimateOf(add(NODE.pods(2)))).isEqualTo(at(180, Basis.TIME_LIMITS));
    }

    @Test
    void nothingIsKnownBehindAJobWithoutALimitOrAHistory() {
        add(HOUR);
        FakeJob endless = add(NODE);
        FakeJob behind = add(HOUR);

        assertThat(estimateOf(endless)).isEqualTo(at(60, Basis.TIME_LIMITS));
        assertThat(estimateOf(behind)).isEqualTo(Unknown.RUN_TIMES);
    }

    @Test
    void onlyWhatFollowsAGuessedEndIsAGuess() {
        runTimes = THREE_HOURS;
        add(HOUR);
        FakeJob guessed = add(NODE);
        FakeJob behind = add(HOUR);
        FakeJob last = add(HOUR);

        assertThat(estimateOf(guessed)).isEqualTo(at(60, Basis.TIME_LIMITS));
        assertThat(estimateOf(behind)).isEqualTo(at(240, Basis.GUESS));
        assertThat(estimateOf(last)).isEqualTo(at(300, Basis.GUESS));
    }

    @Test
    void aGuessInAnotherQueueOnAnotherClusterLeavesAnEstimateFirm() {
        runTimes = THREE_HOURS;
        queue("b", gpus(100));
        worker("v").nodes(1, 4, "model: small");
        add(NODE.limitedTo(ofHours(5)));
        add(in("b").gpus(4));

        assertThat(estimateOf(add(NODE))).isEqualTo(at(300, Basis.TIME_LIMITS));
    }

    @Test
    void aJobThatHasOutlastedItsHistoryHasNoKnownEnd() {
        runTimes = THREE_HOURS;
        add(NODE);
        FakeJob behind = add(NODE);
        pass(ofHours(4));

        assertThat(estimateOf(behind)).isEqualTo(Unknown.RUN_TIMES);
    }

    @Test
    void aJobThatOverrunsItsLimitIsAboutToStop() {
        add(NODE.limitedTo(new TimeLimit(Optional.of(ofHours(1)), ofMinutes(5).plus(Timeouts.STOP_MARGIN))));
        FakeJob behind = add(NODE);
        pass(ofHours(2));

        assertThat(estimateOf(behind)).isEqualTo(at(125, Basis.TIME_LIMITS));
    }

    @Test
    void nobodyCountsOnAClusterThatIsOutOfReach() {
        add(HOUR);
        FakeJob behind = add(NODE);
        worker("w").contact = ClusterInfo.Contact.LOST;

        assertThat(estimateOf(behind)).isEqualTo(Unknown.NO_END_HELPS);
    }

    @Test
    void aPreemptorStartsAfterTheGracePeriodAndItsVictimKeepsItsPlace() {
        queue("a", gpus(100), EVICTS_LOWER);
        add(NODE.limitedTo(new TimeLimit(Optional.of(ofHours(2)), ofMinutes(5).plus(Timeouts.STOP_MARGIN))));
        FakeJob later = add(NODE);
        FakeJob urgent = submit(HOUR.priority(9), now());
        inform();

        StartEstimates estimates = StartEstimator.ofAll(snapshot(), runTimes);

        assertThat(estimates.of(urgent.key)).isEqualTo(at(5, Basis.TIME_LIMITS));
        assertThat(estimates.of(later.key)).isEqualTo(at(5 + 60 + 115, Basis.TIME_LIMITS));
    }

    @Test
    void aShortJobIsBackfilledAndALongOneWaitsBehindTheGang() {
        annotateQueue("a", Names.HOLD_ROOM_ANNOTATION, "0s");
        worker("w").nodes(1, 8);
        add(HOUR);
        add(NODE.limitedTo(ofHours(5)));
        FakeJob gang = add(HOUR.pods(2));
        FakeJob slow = add(NODE.limitedTo(ofHours(9)));
        FakeJob quick = add(HOUR);

        assertThat(estimateOf(quick)).isEqualTo(at(60, Basis.TIME_LIMITS));
        assertThat(estimateOf(gang)).isEqualTo(at(300, Basis.TIME_LIMITS));
        assertThat(estimateOf(slow)).isEqualTo(at(360, Basis.TIME_LIMITS));
    }

    @Test
    void aJobThatADrainEvictsTakesItsPlaceInLineAgain() {
        add(NODE.limitedTo(ofHours(5)));
        worker("v").nodes(1, 8);
        add(NODE.limitedTo(ofHours(3)));
        worker("w", "drainDeadline: '1970-01-01T01:00:00Z'");

        assertThat(estimateOf(add(NODE))).isEqualTo(at(180 + 240, Basis.TIME_LIMITS));
    }

    @Test
    void aClusterThatHasNotReviewedThePodsHoldsNoEstimateUp() {
        queue("a", gpus(100), STRICT);
        add(HOUR);
        FakeJob behind = add(NODE);
        setReviews(ReviewBook.EMPTY.withReviewers(Set.of("w")));

        assertThat(StartEstimator.ofAll(snapshot(), runTimes).of(behind.key)).isEqualTo(at(60, Basis.TIME_LIMITS));
    }

    @Test
    void podsThatKeepOthersOffTheirNodeDoSoUntilTheyEnd() {
        JobRequest alone = in("a").gpus(1).antiAffinity("x", "x").limitedTo(ofHours(1));
        add(alone);
        add(alone);

        assertThat(estimateOf(add(alone))).isEqualTo(at(120, Basis.TIME_LIMITS));
    }

    @Test
    void podsBecomeReadyUnderBlockAdmission() {
        configure(new SchedulerConfig(List.of(), Pricing.PLAIN, true));
        submit(in("a").gpus(1), now()).ready(false);
        add(in("a").gpus(1));

        assertThat(estimateOf(add(in("a").gpus(1)))).isEqualTo(at(0, Basis.NOW));
    }

    @Test
    void anotherControllersCheckDecidesTheStart() {
        queueWithABudgetCheck("a", 8);

        assertThat(estimateOf(add(HOUR))).isEqualTo(Unknown.ADMISSION_CHECKS);
        assertThat(estimateOf(add(HOUR))).isEqualTo(Unknown.ADMISSION_CHECKS);
    }

    @Test
    void aJobWhoseChecksHavePassedWaitsOnlyForRoom() {
        queueWithABudgetCheck("checked", 16);
        add(HOUR);
        FakeJob first = add(in("checked").gpus(8));
        FakeJob second = add(in("checked").gpus(8));
        first.passChecks();
        second.passChecks();

        assertThat(estimateOf(first)).isEqualTo(at(60, Basis.TIME_LIMITS));
        assertThat(estimateOf(second)).isEqualTo(Unknown.RUN_TIMES);
    }

    @Test
    void aJobThatIsNotSubmittedTakesItsPlaceByPriority() {
        add(HOUR);
        add(HOUR);
        FakeJob urgent = add(NODE.priority(9));
        PendingWorkload asked =
                snapshot().pending().get(urgent.key).orElseThrow().workload();
        urgent.end();
        PendingWorkload newcomer = new PendingWorkload(new ObjectKey("ml", ""), asked.claim(), Optional.empty());

        assertThat(StartEstimator.of(snapshot(), newcomer, runTimes)).isEqualTo(at(60, Basis.TIME_LIMITS));
    }

    @Test
    void theWorkIsBoundedAndTheFrontOfALongQueueComesFirst() {
        add(HOUR);
        List<FakeJob> line = submit(300, HOUR);
        inform();

        StartEstimates estimates = StartEstimator.ofAll(snapshot(), runTimes, 100);

        assertThat(estimates.of(line.get(4).key)).isEqualTo(at(300, Basis.TIME_LIMITS));
        assertThat(estimates.of(line.get(100).key)).isEqualTo(Unknown.TOO_FAR_BACK);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void withTrueLimitsAndNoArrivalsEveryJobStartsWhenItWasSaidTo(int seed) {
        Random random = new Random(seed);
        queue("b", gpus(16));
        annotateQueue("b", Names.HOLD_ROOM_ANNOTATION, "0s");
        worker("w").nodes(1, 8);
        worker("v").nodes(3, 8);
        for (int i = 0; i < 40; i++) {
            JobRequest request = in(random.nextBoolean() ? "a" : "b").priority(random.nextInt(2));
            request = i % 4 == 0 ? request.gpus(8).pods(2) : request.gpus(1 << random.nextInt(4));
            add(request.limitedTo(Duration.ofSeconds(600 + random.nextInt(20_000))));
        }
        StartEstimates estimates = StartEstimator.ofAll(snapshot(), runTimes);
        List<FakeJob> waiting = jobsThatAre(State.WAITING);

        Map<FakeJob, Instant> starts = runToTheEnd();

        assertThat(waiting)
                .hasSizeGreaterThan(20)
                .allSatisfy(job -> assertThat(estimates.of(job.key).time()).contains(starts.get(job)));
    }

    private Map<FakeJob, Instant> runToTheEnd() {
        Map<FakeJob, Instant> starts = new HashMap<>();
        Map<FakeJob, Instant> ends = new HashMap<>();
        while (true) {
            for (FakeJob job : jobsThatAre(State.DISPATCHED)) {
                if (starts.putIfAbsent(job, now()) == null) {
                    ends.put(job, job.request.timeLimit().endsBy(now()).orElseThrow());
                }
            }
            Optional<FakeJob> next = ends.keySet().stream().min(Comparator.comparing(ends::get));
            if (next.isEmpty()) {
                return starts;
            }
            advanceClock(Duration.between(now(), ends.remove(next.get())));
            next.get().end();
            runCycles();
        }
    }

    private void queueWithABudgetCheck(String name, int quota) {
        apply(HubTypes.CHECK, "budget", """
                spec: {controllerName: example.com/budget}
                status: {conditions: [{type: Active, status: "True"}]}
                """);
        queue(name, gpus(quota), "admissionChecksStrategy: {admissionChecks: [{name: dispatch}, {name: budget}]}");
    }

    private FakeJob add(JobRequest request) {
        FakeJob job = submit(request, now());
        runCycles();
        return job;
    }

    private StartEstimate estimateOf(FakeJob job) {
        runCycles();
        return StartEstimator.ofAll(snapshot(), runTimes).of(job.key);
    }

    private static At at(int minutes, Basis basis) {
        return new At(Instant.EPOCH.plus(ofMinutes(minutes)), basis);
    }
}
