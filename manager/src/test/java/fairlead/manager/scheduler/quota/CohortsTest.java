package fairlead.manager.scheduler.quota;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.IN_COHORT;
import static fairlead.manager.scheduler.harness.QueueSpecs.cpus;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpusOfXThenY;
import static fairlead.manager.scheduler.harness.QueueSpecs.quota;
import static fairlead.manager.scheduler.harness.QueueSpecs.resource;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The figures are those of the examples on Kueue's pages about ClusterQueues and Cohorts. */
class CohortsTest extends SchedulerHarness {
    @BeforeEach
    void plentyOfRoom() {
        worker("w").nodes(2, 8);
    }

    @Test
    void aQueueBorrowsAllThatItsCohortLeavesUnused() {
        queue("a", IN_COHORT, quota(resource("cpu", 9), resource("memory", "36Gi")));
        queue("b", IN_COHORT, quota(resource("cpu", 12), resource("memory", "48Gi")));

        assertThat(startedOf(25, in("a").cpus(1))).isEqualTo(21);
        run(in("a").requesting("{memory: 84Gi}"));
        assertThat(submit(in("a").requesting("{memory: 1}")).outcome()).isEqualTo("WaitingForQuota");
    }

    @Test
    void aJobWithinItsNominalQuotaGoesBeforeAnOlderAndHigherOneThatBorrows() {
        queue("a", IN_COHORT, cpus(9));
        queue("b", IN_COHORT, cpus(12));
        run(in("a").cpus(9));

        FakeJob borrower = submit(in("a").cpus(12).priority(9));
        FakeJob owner = submit(in("b").cpus(12));

        assertThat(owner.outcome()).isEqualTo("w");
        assertThat(borrower.outcome()).isEqualTo("WaitingForQuota");
    }

    @Test
    void amongBorrowersTheHigherPriorityGoesFirst() {
        cohort("all", cpus(12));
        queue("a", IN_COHORT, cpus(0));
        queue("b", IN_COHORT, cpus(0));

        submit(in("a").cpus(12));

        assertThat(submit(in("b").cpus(12).priority(1)).outcome()).isEqualTo("w");
    }

    @Test
    void aBorrowingLimitBindsOnlyTheQueueThatHasIt() {
        queue("a", IN_COHORT, cpus(9, "borrowingLimit: 1"));
        queue("b", IN_COHORT, cpus(12));

        assertThat(startedOf(25, in("a").cpus(1))).isEqualTo(10);
        jobs.forEach(FakeJob::end);
        assertThat(startedOf(25, in("b").cpus(1))).isEqualTo(21);
    }

    @Test
    void aLendingLimitKeepsTheRestForItsOwner() {
        queue("a", IN_COHORT, cpus(9));
        queue("b", IN_COHORT, cpus(12, "lendingLimit: 1"));

        assertThat(startedOf(25, in("a").cpus(1))).isEqualTo(10);
        assertThat(startedOf(25, in("b").cpus(1))).isEqualTo(11);
    }

    @Test
    void whatAQueueNeverLendsIsItsOwnWhileTheCohortIsOverdrawn() {
        queue("a", IN_COHORT, cpus(9));
        queue("b", IN_COHORT, cpus(12, "lendingLimit: 0"));
        run(in("a").cpus(9));
        queue("a", cpus(4));

        assertThat(startedOf(13, in("b").cpus(1))).isEqualTo(12);
    }

    @Test
    void aCohortsOwnQuotaComesOnTopOfItsQueues() {
        cohort("all", cpus(12));
        queue("a", IN_COHORT, cpus(0));
        assertThat(startedOf(20, in("a").cpus(1))).isEqualTo(12);

        queue("b", IN_COHORT, cpus(3));
        assertThat(started(jobs)).isEqualTo(15);
    }

    @Test
    void aQueueBorrowsOnlyTheFlavorsThatItLists() {
        worker("w").nodes(1, 8, "model: x");
        cohort("all", gpusOfXThenY(8, 8));
        queue("a", IN_COHORT, gpus(0));

        assertThat(submit(in("a").gpus(1)).outcome()).isEqualTo("ExceedsMaxQuota");
    }

    @Test
    void queuesOfNoCohortShareNothing() {
        queue("a", cpus(9));
        queue("b", cpus(12));

        assertThat(startedOf(25, in("a").cpus(1))).isEqualTo(9);
    }

    @Test
    void borrowingAcrossATreeKeepsToTheLimitsOfTheCohortsOnTheWay() {
        cohort("left", "parentName: root", cpus(1, "borrowingLimit: 5"));
        cohort("right", "parentName: root", cpus(0, "lendingLimit: 7"));
        queue("a", "cohortName: left", cpus(2));
        queue("b", "cohortName: right", cpus(20));
        queue("c", "cohortName: root", cpus(0));

        assertThat(startedOf(25, in("a").cpus(1))).isEqualTo(2 + 1 + 5);
        assertThat(startedOf(25, in("c").cpus(1))).isEqualTo(7 - 5);
        assertThat(startedOf(25, in("b").cpus(1))).isEqualTo(20 - 7);
    }

    @Test
    void aStoppedQueueAdmitsNothingButStillLends() {
        queue("a", IN_COHORT, cpus(9));
        queue("b", IN_COHORT, cpus(12));
        FakeJob stopped = submit(in("b").cpus(1));
        queue("b", "stopPolicy: Hold");

        assertThat(startedOf(25, in("a").cpus(1))).isEqualTo(21);
        assertThat(stopped.state()).isEqualTo(State.WAITING);
    }

    @Test
    void aHubLocalQueueSharesQuotaAndNeedsNoCluster() {
        queue("a", IN_COHORT, gpus(50), "admissionChecksStrategy: null");
        queue("b", IN_COHORT, gpus(50));

        assertThat(run(in("a").gpus(100)).admission().destination()).isInstanceOf(Destination.Hub.class);
        assertThat(submit(in("b").gpus(1)).outcome()).isEqualTo("WaitingForQuota");
    }

    @Test
    void hugeQuotasAndRequestsDoNotWrapAround() {
        queue("a", IN_COHORT, quota(resource("memory", "3Ei")), "admissionChecksStrategy: null");
        queue("b", IN_COHORT, quota(resource("memory", "4Ei")));
        JobRequest huge = in("a").requesting("{memory: 4Ei}");

        assertThat(submit(huge.pods(4)).outcome()).isEqualTo("ExceedsMaxQuota");
        assertThat(submit(huge.pods(Integer.MAX_VALUE)).outcome()).isEqualTo("ExceedsMaxQuota");
        assertThat(startedOf(4, huge)).isEqualTo(1);
    }

    @Test
    void aRequestTooLargeToCountExceedsAQuotaTooLargeToCount() {
        queue("a", IN_COHORT, quota(resource("memory", "5Ei")), "admissionChecksStrategy: null");
        queue("b", IN_COHORT, quota(resource("memory", "5Ei")));

        assertThat(submit(in("a").pods(100).requesting("{memory: 4Ei}")).outcome())
                .isEqualTo("ExceedsMaxQuota");
    }
}
