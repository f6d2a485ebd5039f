package fairlead.manager.scheduler.preemption;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.EVICTS_LOWER;
import static fairlead.manager.scheduler.harness.QueueSpecs.IN_COHORT;
import static fairlead.manager.scheduler.harness.QueueSpecs.RECLAIMS;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A victim that is slow to stop holds up only its own preemptor, and only until its stop is overdue. */
class SlowVictimsTest extends SchedulerHarness {
    @ParameterizedTest(name = "quota {0}, {1} nodes of {2}, victim {3} is slow")
    @CsvSource({
        "5, 1, 100, 0",
        "5, 1, 100, 4",
        "100, 1, 5, 0",
        "100, 1, 5, 4",
        "100, 5, 1, 2",
        "5, 5, 1, 2",
        "5, 1, 5, 2"
    })
    void eachOfFiveUrgentJobsStartsWhenItsOwnVictimHasGone(int quota, int nodes, int gpusEach, int slow) {
        queue("a", gpus(quota), EVICTS_LOWER);
        worker("w").nodes(nodes, gpusEach);
        List<FakeJob> small = run(5, in("a").gpus(1));
        List<FakeJob> urgent = submit(5, in("a").gpus(1).priority(5));
        assertThat(victims()).isEqualTo(small);
        small.forEach(
                victim -> assertThat(awaitedBy(preemptorOf(victim, urgent))).containsExactly(victim));

        for (FakeJob victim : small) {
            if (!victim.equals(small.get(slow))) {
                FakeJob preemptor = preemptorOf(victim, urgent);
                victim.leave();
                assertThat(preemptor.outcome()).isEqualTo("w");
            }
        }

        assertThat(started(urgent)).isEqualTo(4);
        assertThat(awaitedBy(preemptorOf(small.get(slow), urgent))).containsExactly(small.get(slow));
        small.get(slow).leave();
        assertThat(started(urgent)).isEqualTo(5);
        assertThat(started(small)).isZero();
    }

    @Test
    void aPreemptorWaitsOnlyForItsOwnVictimOnTheHubAndAcrossACohort() {
        queue("owner", gpus(2), IN_COHORT, RECLAIMS, "admissionChecksStrategy: null");
        queue("borrower", gpus(0), IN_COHORT, "admissionChecksStrategy: null");
        List<FakeJob> borrowers = run(2, in("borrower").gpus(1));
        List<FakeJob> owners = submit(2, in("owner").gpus(1));

        assertThat(victims()).isEqualTo(borrowers);
        borrowers.get(0).leave();

        assertThat(started(owners)).isOne();
    }

    @Test
    void aNewLeaderGivesEachPreemptorOneOfTheVictimsAgain() {
        queue("a", gpus(3), EVICTS_LOWER);
        worker("w").nodes(3, 1);
        List<FakeJob> small = run(3, in("a").gpus(1));
        List<FakeJob> urgent = submit(3, in("a").gpus(1).priority(5));
        settle();

        restart();

        assertThat(urgent).flatExtracting(this::awaitedBy).containsExactlyInAnyOrderElementsOf(small);
        small.get(1).leave();
        assertThat(started(urgent)).isOne();
    }

    @ParameterizedTest
    @CsvSource({"12, 100", "100, 12"})
    void aSmallPreemptorDoesNotTakeWhatALargeOnesVictimHasFreed(int quota, int room) {
        queue("a", gpus(quota), EVICTS_LOWER);
        worker("w").nodes(1, room);
        run(3, in("a").gpus(4));
        FakeJob large = submit(in("a").gpus(8).priority(5));
        List<FakeJob> ofLarge = victims();
        FakeJob small = submit(in("a").gpus(4).priority(9));
        assertThat(victims()).hasSize(3);

        ofLarge.get(0).leave();
        assertThat(started(List.of(large, small))).isZero();
        assertThat(awaitedBy(large)).containsExactly(ofLarge.get(1));

        ofLarge.get(1).leave();
        assertThat(large.outcome()).isEqualTo("w");
        assertThat(small.outcome()).isEqualTo("WaitingForPreemptedWorkloads");
    }

    /** Five GPUs are free, and two stay free once the victim has made way for the large preemptor. */
    @ParameterizedTest(name = "reports lag: {0}")
    @ValueSource(booleans = {false, true})
    void aSmallPreemptorTakesSpareRoomWhetherAnothersVictimIsReportedOrOnlyAssumed(boolean lag) {
        queue("a", gpus(100), EVICTS_LOWER);
        worker("w").nodes(1, 8);
        settle();
        reportsLag = lag;
        FakeJob victim = run(in("a").gpus(3));
        submit(in("a").gpus(6).priority(5));
        assertThat(victims()).containsExactly(victim);

        assertThat(submit(in("a").gpus(1).priority(5)).outcome()).isEqualTo("w");
    }

    @Test
    void aPreemptorTakesWhatAnotherJobsEndFreesWhileAllVictimsLinger() {
        queue("a", gpus(3), EVICTS_LOWER);
        worker("w").nodes(3, 1);
        run(2, in("a").gpus(1));
        FakeJob bystander = run(in("a").gpus(1).priority(5));
        List<FakeJob> urgent = submit(2, in("a").gpus(1).priority(5));
        assertThat(victims()).hasSize(2);

        bystander.end();

        assertThat(urgent).extracting(FakeJob::outcome).containsExactly("w", "WaitingForPreemptedWorkloads");
    }

    @Test
    void aPreemptorLooksElsewhereOnceItsVictimIsStuck() {
        queue("a", gpus(100), EVICTS_LOWER);
        worker("w").nodes(2, 8);
        List<FakeJob> low = run(2, in("a").gpus(8));
        FakeJob urgent = submit(in("a").gpus(8).priority(5));
        assertThat(victims()).containsExactly(low.get(1));

        low.get(1).getStuck();

        assertThat(awaitedBy(urgent)).containsExactly(low.get(0));
        low.get(0).leave();
        assertThat(urgent.outcome()).isEqualTo("w");
    }

    @Test
    void nothingIsHeldForAJobThatNeedsTheQuotaOfAStuckVictim() {
        queue("a", gpus(8), EVICTS_LOWER);
        annotateQueue("a", Names.HOLD_ROOM_ANNOTATION, "0s");
        worker("w").nodes(3, 8);
        FakeJob low = run(in("a").gpus(1));
        FakeJob large = submit(in("a").gpus(8).priority(5));

        low.getStuck();

        assertThat(large.why().message()).contains("held by Workload %s, whose pods do not stop".formatted(low.key));
        assertThat(submit(in("a").gpus(7)).outcome()).isEqualTo("w");
    }

    private static FakeJob preemptorOf(FakeJob victim, List<FakeJob> candidates) {
        return candidates.stream()
                .filter(job -> victim.why().message().contains(job.key.toString()))
                .findFirst()
                .orElseThrow();
    }

    private List<FakeJob> awaitedBy(FakeJob preemptor) {
        assertThat(preemptor.why().message()).doesNotContain(" more");
        return jobs.stream()
                .filter(job -> preemptor.why().message().contains(job.key.toString()))
                .toList();
    }
}
