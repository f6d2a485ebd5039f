package fairlead.manager.scheduler;

import static fairlead.manager.scheduler.Ask.in;
import static fairlead.manager.scheduler.Specs.EVICTS_LOWER;
import static fairlead.manager.scheduler.Specs.IN_COHORT;
import static fairlead.manager.scheduler.Specs.RECLAIMS;
import static fairlead.manager.scheduler.Specs.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Names;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A victim that is slow to stop holds up only the job that it makes way for, and that one not for ever. */
class SlowVictimsTest extends Simulation {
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
        List<SimulatedJob> small = run(5, in("a").gpus(1));
        List<SimulatedJob> urgent = submit(5, in("a").gpus(1).priority(5));
        assertThat(victims()).isEqualTo(small);
        small.forEach(
                victim -> assertThat(awaitedBy(preemptorOf(victim, urgent))).containsExactly(victim));

        for (SimulatedJob victim : small) {
            if (!victim.equals(small.get(slow))) {
                SimulatedJob preemptor = preemptorOf(victim, urgent);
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
    void theSameHoldsOnTheHubAndAcrossACohort() {
        queue("owner", gpus(2), IN_COHORT, RECLAIMS, "admissionChecksStrategy: null");
        queue("borrower", gpus(0), IN_COHORT, "admissionChecksStrategy: null");
        List<SimulatedJob> borrowers = run(2, in("borrower").gpus(1));
        List<SimulatedJob> owners = submit(2, in("owner").gpus(1));

        assertThat(victims()).isEqualTo(borrowers);
        borrowers.get(0).leave();

        assertThat(started(owners)).isOne();
    }

    @Test
    void aNewLeaderGivesEachPreemptorOneOfTheVictimsAgain() {
        queue("a", gpus(3), EVICTS_LOWER);
        worker("w").nodes(3, 1);
        List<SimulatedJob> small = run(3, in("a").gpus(1));
        List<SimulatedJob> urgent = submit(3, in("a").gpus(1).priority(5));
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
        SimulatedJob large = submit(in("a").gpus(8).priority(5));
        List<SimulatedJob> ofLarge = victims();
        SimulatedJob small = submit(in("a").gpus(4).priority(9));
        assertThat(victims()).hasSize(3);

        ofLarge.get(0).leave();
        assertThat(started(List.of(large, small))).isZero();
        assertThat(awaitedBy(large)).containsExactly(ofLarge.get(1));

        ofLarge.get(1).leave();
        assertThat(large.outcome()).isEqualTo("w");
        assertThat(small.outcome()).isEqualTo("WaitingForPreemptedWorkloads");
    }

    @Test
    void aPreemptorTakesWhatAnotherJobsEndFreesWhileAllVictimsLinger() {
        queue("a", gpus(3), EVICTS_LOWER);
        worker("w").nodes(3, 1);
        run(2, in("a").gpus(1));
        SimulatedJob bystander = run(in("a").gpus(1).priority(5));
        List<SimulatedJob> urgent = submit(2, in("a").gpus(1).priority(5));
        assertThat(victims()).hasSize(2);

        bystander.end();

        assertThat(urgent).extracting(SimulatedJob::outcome).containsExactly("w", "WaitingForPreemptedWorkloads");
    }

    @Test
    void aPreemptorLooksElsewhereOnceItsVictimIsStuck() {
        queue("a", gpus(100), EVICTS_LOWER);
        worker("w").nodes(2, 8);
        List<SimulatedJob> low = run(2, in("a").gpus(8));
        SimulatedJob urgent = submit(in("a").gpus(8).priority(5));
        assertThat(victims()).containsExactly(low.get(1));

        low.get(1).getStuck();

        assertThat(awaitedBy(urgent)).containsExactly(low.get(0));
        low.get(0).leave();
        assertThat(urgent.outcome()).isEqualTo("w");
    }

    @Test
    void nothingIsHeldForAJobThatNeedsTheQuotaOfAStuckOne() {
        queue("a", gpus(8), EVICTS_LOWER);
        annotateQueue("a", Names.HOLD_ROOM_ANNOTATION, "0s");
        worker("w").nodes(3, 8);
        SimulatedJob low = run(in("a").gpus(1));
        SimulatedJob large = submit(in("a").gpus(8).priority(5));

        low.getStuck();

        assertThat(large.why().message()).contains("held by Workload %s, whose pods do not stop".formatted(low.key));
        assertThat(submit(in("a").gpus(7)).outcome()).isEqualTo("w");
    }

    private static SimulatedJob preemptorOf(SimulatedJob victim, List<SimulatedJob> candidates) {
        return candidates.stream()
                .filter(job -> victim.why().message().contains(job.key.toString()))
                .findFirst()
                .orElseThrow();
    }

    private List<SimulatedJob> awaitedBy(SimulatedJob preemptor) {
        assertThat(preemptor.why().message()).doesNotContain(" more");
        return jobs.stream()
                .filter(job -> preemptor.why().message().contains(job.key.toString()))
                .toList();
    }
}
