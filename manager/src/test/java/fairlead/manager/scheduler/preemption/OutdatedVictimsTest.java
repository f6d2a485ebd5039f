package fairlead.manager.scheduler.preemption;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.EVICTS_LOWER;
import static fairlead.manager.scheduler.harness.QueueSpecs.GPU;
import static fairlead.manager.scheduler.harness.QueueSpecs.IN_COHORT;
import static fairlead.manager.scheduler.harness.QueueSpecs.RECLAIMS;
import static fairlead.manager.scheduler.harness.QueueSpecs.STRICT;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.QueueSpecs;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.quota.Pricing;
import fairlead.manager.scheduler.snapshot.ClusterInfo;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Something changes between the choice of victims and the commit. The cluster w has one node with 8 GPUs. */
class OutdatedVictimsTest extends SchedulerHarness {
    private static final JobRequest HALF = in("a").gpus(4);
    private static final JobRequest URGENT = in("a").gpus(8).priority(5);

    private List<FakeJob> low;
    private FakeJob urgent;

    @BeforeEach
    void oneNode() {
        worker("w").nodes(1, 8);
    }

    @Test
    void aChangeOfNoConcernLeavesTheVictimsAsTheyAre() {
        twoVictimsInAQueueWith(gpus(8));

        Race race = betweenPlanAndCommit(() -> submit(HALF));

        assertThat(race.committed()).isEqualTo(race.planned());
        assertStartsOn("w", 2);
    }

    @Test
    void nobodyIsEvictedForAPreemptorThatWasDeleted() {
        twoVictimsInAQueueWith(gpus(8));

        betweenPlanAndCommit(urgent::end).assertDropped();

        assertThat(victims()).isEmpty();
        assertThat(nominations()).isEmpty();
    }

    @Test
    void aPreemptorThatWasMadeSmallerEvictsFewer() {
        twoVictimsInAQueueWith(gpus(8));

        betweenPlanAndCommit(() -> urgent.edit(URGENT.gpus(4))).assertDropped();

        assertStartsOn("w", 1);
    }

    @Test
    void nobodyIsEvictedOnceTheQueueForbidsIt() {
        twoVictimsInAQueueWith(gpus(8));

        betweenPlanAndCommit(() -> queue("a", "preemption: {withinClusterQueue: Never}"))
                .assertDropped();

        assertThat(urgent.outcome()).isEqualTo("WaitingForQuota");
    }

    @Test
    void aNewcomerAtTheHeadOfAStrictQueueStopsTheEvictions() {
        twoVictimsInAQueueWith(gpus(8), STRICT);

        betweenPlanAndCommit(() -> submit(URGENT.gpus(9).priority(6))).assertDropped();
        assertThat(urgent.outcome()).isEqualTo("PendingEvaluation");

        jobs.get(jobs.size() - 1).end();

        assertStartsOn("w", 2);
    }

    @Test
    void aVictimThatHasEndedIsNotEvicted() {
        twoVictimsInAQueueWith(gpus(8));

        betweenPlanAndCommit(low.get(0)::end);

        assertThat(victims()).containsExactly(low.get(1));
        assertStartsOn("w", 1);
    }

    @Test
    void nobodyIsEvictedIfOneVictimNowOutranksThePreemptor() {
        twoVictimsInAQueueWith(gpus(8));

        betweenPlanAndCommit(() -> low.get(0).edit(HALF.priority(9))).assertDropped();
        assertThat(victims()).isEmpty();

        low.get(0).end();

        assertStartsOn("w", 1);
    }

    @Test
    void nobodyIsEvictedIfTheVictimsNoLongerFreeEnoughQuota() {
        twoVictimsInAQueueWith(gpus(8));

        betweenPlanAndCommit(() -> queue("a", gpus(7))).assertDropped();
        assertThat(victims()).isEmpty();

        queue("a", gpus(8));

        assertStartsOn("w", 2);
    }

    @Test
    void nobodyIsEvictedIfTheVictimsNoLongerFreeEnoughRoom() {
        worker("w").nodes(1, 8);
        queue("a", gpus(100), EVICTS_LOWER);
        run(2, HALF);
        urgent = submit(URGENT.pods(2));

        betweenPlanAndCommit(() -> worker("w").leaveFree("n1", GPU, 7)).assertDropped();
        assertThat(victims()).isEmpty();

        worker("w").leaveFree("n1", GPU, 8);

        assertStartsOn("w", 2);
    }

    @Test
    void nobodyIsEvictedOnAClusterThatWasCordoned() {
        twoVictimsInAQueueWith(gpus(8));

        betweenPlanAndCommit(() -> worker("w", "cordon: true")).assertDropped();
        assertThat(victims()).isEmpty();

        worker("w", "cordon: false");

        assertStartsOn("w", 2);
    }

    @Test
    void nobodyIsEvictedWhileAnotherClusterIsAboutToReport() {
        worker("spare");
        twoVictimsInAQueueWith(gpus(100));

        betweenPlanAndCommit(() -> worker("spare").contact = ClusterInfo.Contact.EXPECTED)
                .assertDropped();

        worker("spare").nodes(1, 8).contact = ClusterInfo.Contact.IN_REACH;
        assertStartsOn("spare", 0);
    }

    @Test
    void aVictimWhoseQuotaIsNoLongerNeededIsSpared() {
        worker("w").nodes(1, 8);
        twoVictimsInAQueueWith(gpus(8));

        betweenPlanAndCommit(() -> queue("a", gpus(12)));

        assertThat(jobsThatAre(State.LEAVING)).containsExactly(low.get(1));
        assertStartsOn("w", 1);
    }

    @ParameterizedTest
    @CsvSource({"w, TryNextFlavor", "w, MayStopSearch", "spare, TryNextFlavor", "spare, MayStopSearch"})
    void nobodyIsEvictedOnceRoomHasComeFree(String cluster, String whenCanPreempt) {
        worker("spare");
        twoVictimsInAQueueWith(gpus(100), "flavorFungibility: {whenCanPreempt: %s}".formatted(whenCanPreempt));

        betweenPlanAndCommit(() -> worker(cluster).nodes(1, 8)).assertDropped();

        assertStartsOn(cluster, 0);
    }

    @Test
    void onceAnotherClusterHasRoomOnlyTheVictimsForQuotaAreEvicted() {
        worker("spare");
        twoVictimsInAQueueWith(gpus(12));

        betweenPlanAndCommit(() -> worker("spare").nodes(1, 8));

        assertStartsOn("spare", 1);
    }

    @Test
    void aVictimWhoseQueueNoLongerBorrowsIsSafe() {
        queue("a", IN_COHORT, gpus(100), RECLAIMS);
        queue("b", IN_COHORT, gpus(0));
        FakeJob borrower = run(in("b").gpus(8));
        urgent = submit(URGENT);

        betweenPlanAndCommit(() -> queue("b", gpus(8))).assertDropped();
        assertThat(urgent.outcome()).isEqualTo("WaitingForCapacity");

        borrower.end();

        assertStartsOn("w", 0);
    }

    @Test
    void aVictimWhoseCohortNoLongerBorrowsIsSafe() {
        cohort("theirs", "parentName: all", gpus(0));
        queue("a", IN_COHORT, gpus(100), RECLAIMS);
        queue("b", "cohortName: theirs", gpus(0));
        run(in("b").gpus(8));
        urgent = submit(URGENT);

        betweenPlanAndCommit(() -> cohort("theirs", gpus(8))).assertDropped();

        assertThat(urgent.outcome()).isEqualTo("WaitingForCapacity");
    }

    @Test
    void aPreemptorThatBorrowsFromItsOwnCohortSparesAVictimToo() {
        worker("w").nodes(1, 8);
        cohort("ours", "parentName: all", gpus(8));
        queue("a", "cohortName: ours", gpus(0), RECLAIMS);
        queue("b", IN_COHORT, gpus(0));
        run(2, in("b").gpus(4));
        urgent = submit(URGENT);

        Race race = betweenPlanAndCommit(() -> cohort("all", gpus(4)));

        assertThat(race.planned()).as("two victims and the preemptor").hasSize(3);
        assertStartsOn("w", 1);
    }

    @Test
    void aPreemptorThatWouldNowBorrowReclaimsNothing() {
        cohort("all", gpus(100));
        queue("a", IN_COHORT, gpus(8), RECLAIMS);
        queue("b", IN_COHORT, gpus(0));
        run(in("b").gpus(8));
        urgent = submit(URGENT);

        betweenPlanAndCommit(() -> queue("a", gpus(4))).assertDropped();

        assertThat(urgent.outcome()).isEqualTo("WaitingForCapacity");
    }

    @Test
    void aVictimWhoseShareIsNoLongerTheLargerIsSafe() {
        configure(new SchedulerConfig(List.of(SchedulerConfig.Strategy.values()), Pricing.PLAIN, false));
        cohort("all", gpus(8));
        queue("a", IN_COHORT, gpus(0), RECLAIMS);
        queue("b", IN_COHORT, gpus(0));
        run(2, in("b").gpus(4));
        urgent = submit(HALF);

        betweenPlanAndCommit(() -> queue("b", QueueSpecs.weight("2"))).assertDropped();

        assertThat(urgent.outcome()).isEqualTo("WaitingForQuota");
    }

    private void twoVictimsInAQueueWith(String... parts) {
        queue("a", EVICTS_LOWER);
        queue("a", parts);
        low = run(2, HALF);
        urgent = submit(URGENT);
    }

    private void assertStartsOn(String cluster, int evictionsInAll) {
        letVictimsLeave();
        assertThat(urgent.outcome()).isEqualTo(cluster);
        assertThat(jobs.stream().mapToInt(FakeJob::evictions).sum())
                .as("evictions")
                .isEqualTo(evictionsInAll);
    }
}
