package fairlead.manager.scheduler.preemption;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.EVICTS_LOWER;
import static fairlead.manager.scheduler.harness.QueueSpecs.IN_COHORT;
import static fairlead.manager.scheduler.harness.QueueSpecs.RECLAIMS;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who may be evicted for quota, without fair sharing. There is always room. */
class PreemptionPolicyTest extends SchedulerHarness {
    private static final String EVICTS_TO_BORROW =
            "preemption: {borrowWithinCohort: {policy: LowerPriority, maxPriorityThreshold: 100}}";

    @BeforeEach
    void plentyOfRoom() {
        worker("w").nodes(8, 16);
    }

    @Test
    void byDefaultNobodyIsEvicted() {
        queue("a", IN_COHORT, gpus(8));
        queue("b", IN_COHORT, gpus(0));
        run(in("a").gpus(4));
        run(in("b").gpus(4));

        assertThat(submit(in("a").gpus(4).priority(9)).outcome()).isEqualTo("WaitingForQuota");
        assertThat(victims()).isEmpty();
    }

    @Test
    void withinAQueueOnlyAHigherPriorityEvicts() {
        queue("a", gpus(8), EVICTS_LOWER);
        FakeJob running = run(in("a").gpus(8));
        assertThat(submit(in("a").gpus(8)).outcome()).isEqualTo("WaitingForQuota");

        FakeJob urgent = submit(in("a").gpus(8).priority(1));

        assertThat(running.outcome()).isEqualTo("InClusterQueue");
        assertThat(running.why().message()).contains(urgent.key.toString());
        assertThat(urgent.outcome()).isEqualTo("WaitingForPreemptedWorkloads");
        assertThat(urgent.why().message()).contains(running.key.toString());
        letVictimsLeave();
        assertThat(urgent.outcome()).isEqualTo("w");
    }

    @Test
    void anOlderJobMayEvictANewerOneOfItsPriorityThatPassedIt() {
        queue("a", gpus(8), "preemption: {withinClusterQueue: LowerOrNewerEqualPriority}");
        FakeJob oldest = run(in("a").gpus(4));
        submit(in("a").gpus(8));
        FakeJob newer = run(in("a").gpus(4));
        assertThat(victims()).isEmpty();

        oldest.end();

        assertThat(victims()).containsExactly(newer);
    }

    @Test
    void theLowestPriorityGoesFirstAndThenTheLastToStart() {
        queue("a", gpus(12), EVICTS_LOWER);
        run(in("a").gpus(4));
        FakeJob lastOfTheLowest = run(in("a").gpus(4));
        run(in("a").gpus(4).priority(1));

        submit(in("a").gpus(4).priority(2));

        assertThat(victims()).containsExactly(lastOfTheLowest);
    }

    @Test
    void nobodyIsEvictedIfAllThatMayBeWouldNotDo() {
        queue("a", gpus(8), EVICTS_LOWER);
        run(in("a").gpus(4));
        run(in("a").gpus(4).priority(5));

        assertThat(submit(in("a").gpus(8).priority(1)).outcome()).isEqualTo("WaitingForQuota");
        assertThat(victims()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"Any, 9, 1", "LowerPriority, 4, 1", "LowerPriority, 5, 0", "Never, 0, 0"})
    void aLenderReclaimsFromThePrioritiesThatItsPolicyNames(String policy, int borrowersPriority, int evicted) {
        queue("a", IN_COHORT, gpus(8), "preemption: {reclaimWithinCohort: %s}".formatted(policy));
        queue("b", IN_COHORT, gpus(0));
        run(in("b").gpus(8).priority(borrowersPriority));

        submit(in("a").gpus(8).priority(5));

        assertThat(victims()).hasSize(evicted).allMatch(job -> job.outcome().equals("InCohortReclamation"));
    }

    @Test
    void borrowersGoBeforeTheQueuesOwnAndThoseWithinTheirQuotaAreSafe() {
        queue("a", IN_COHORT, gpus(8), RECLAIMS, EVICTS_LOWER);
        queue("b", IN_COHORT, gpus(0));
        queue("c", IN_COHORT, gpus(4));
        run(in("a").gpus(4));
        run(in("c").gpus(4));
        FakeJob borrower = run(in("b").gpus(4).priority(3));

        submit(in("a").gpus(4).priority(5));

        assertThat(victims()).containsExactly(borrower);
    }

    @Test
    void aJobThatWouldBorrowReclaimsNothing() {
        cohort("all", gpus(4));
        queue("a", IN_COHORT, gpus(4), RECLAIMS);
        queue("b", IN_COHORT, gpus(0));
        run(in("b").gpus(8));

        assertThat(submit(in("a").gpus(8).priority(9)).outcome()).isEqualTo("WaitingForQuota");
    }

    @ParameterizedTest
    @CsvSource({"100, 500, 1", "101, 500, 0", "50, 50, 0"})
    void borrowWithinCohortEvictsLowerPrioritiesUpToItsThreshold(int theirs, int ours, int evicted) {
        cohort("all", gpus(8));
        queue("a", IN_COHORT, gpus(0), RECLAIMS, EVICTS_TO_BORROW);
        queue("b", IN_COHORT, gpus(0));
        run(in("b").gpus(8).priority(theirs));

        submit(in("a").gpus(8).priority(ours));

        assertThat(victims()).hasSize(evicted).allMatch(job -> job.outcome().equals("InCohortReclaimWhileBorrowing"));
    }

    @Test
    void aBorrowerEvictsNobodyWhoCouldReclaimFromItAtOnce() {
        queue("a", IN_COHORT, gpus(2), RECLAIMS, EVICTS_TO_BORROW);
        queue("b", IN_COHORT, gpus(4), RECLAIMS);
        run(in("b").gpus(5));
        run(in("b").gpus(1));

        submit(in("a").gpus(6).priority(1));

        assertThat(victims()).isEmpty();
    }

    @Test
    void aQueueEvictsNoMoreOfItsOwnJustToStopBorrowing() {
        cohort("all", gpus(4));
        queue("a", IN_COHORT, gpus(8), RECLAIMS, EVICTS_LOWER);
        queue("b", IN_COHORT, gpus(0));
        run(3, in("a").gpus(2));
        run(in("b").gpus(1));

        submit(in("a").gpus(6).priority(1));

        assertThat(victims()).hasSize(1);
    }

    @Test
    void aCohortReclaimsItsQuotaForAQueueThatHasNoneOfItsOwn() {
        cohort("left", "parentName: root", gpus(8));
        queue("a", "cohortName: left", gpus(0), RECLAIMS);
        queue("b", "cohortName: root", gpus(0));
        FakeJob outsider = run(in("b").gpus(8).priority(9));

        submit(in("a").gpus(8));

        assertThat(victims()).containsExactly(outsider);
    }

    @Test
    void aJobThatMakesItsCohortBorrowOpensItsSiblingsToReclaim() {
        worker("w", "cordon: true");
        worker("small").nodes(1, 8, "size: small");
        worker("other").nodes(1, 8, "size: other");
        cohort("right", "parentName: root");
        queue("a", "cohortName: root", gpus(16), RECLAIMS);
        queue("b", "cohortName: right", gpus(0));
        queue("c", "cohortName: right", gpus(8));
        FakeJob borrower = run(in("b").gpus(8).selecting("size: small"));
        assertThat(submit(in("a").gpus(8).selecting("size: small")).outcome()).isEqualTo("WaitingForCapacity");
        reportsLag = true;

        run(in("c").gpus(8));

        assertThat(victims()).containsExactly(borrower);
    }
}
