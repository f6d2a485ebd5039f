package fairlead.manager.scheduler.placement;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.EVICTS_LOWER;
import static fairlead.manager.scheduler.harness.QueueSpecs.IN_COHORT;
import static fairlead.manager.scheduler.harness.QueueSpecs.STRICT;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import fairlead.manager.scheduler.snapshot.ClusterInfo;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A job is infeasible if it could not start even with all quota unused and every node empty. */
class InfeasibleJobsTest extends SchedulerHarness {
    @BeforeEach
    void twoNodes() {
        queue("a", gpus(100), EVICTS_LOWER);
        worker("w").nodes(2, 8);
    }

    @Test
    void aJobThatNoEmptyClusterCouldRunSaysSoAtOnce() {
        worker("second").nodes(2, 8);

        assertThat(Stream.of(
                        in("a").gpus(9),
                        in("a").pods(3).gpus(8),
                        in("a").gpus(1).selecting("arch: arm64")))
                .allSatisfy(request -> assertThat(submit(request).outcome()).isEqualTo("FitsNoCluster"));
    }

    @Test
    void anInfeasibleJobEvictsNobodyHoldsNothingAndBlocksNobody() {
        run(in("a").gpus(8));
        submit(in("a").pods(3).gpus(8).priority(9));
        pass(Duration.ofDays(1));

        assertThat(submit(in("a").gpus(8)).outcome()).isEqualTo("w");
        assertThat(victims()).isEmpty();
    }

    @Test
    void anInfeasibleJobStartsWhenANodeOrAClusterAppears() {
        FakeJob wide = submit(in("a").pods(3).gpus(8));
        FakeJob tall = submit(in("a").gpus(16));
        settle();

        worker("w").nodes(1, 8);
        assertThat(wide.outcome()).isEqualTo("w");
        worker("new").nodes(1, 16);
        assertThat(tall.outcome()).isEqualTo("new");
    }

    @Test
    void aJobIsFeasibleIfACordonedOrSilentClusterCouldRunIt() {
        worker("cordoned", "cordon: true").nodes(1, 16);
        assertThat(submit(in("a").gpus(16)).outcome()).isEqualTo("WaitingForCapacity");

        worker("silent").contact = ClusterInfo.Contact.EXPECTED;
        assertThat(submit(in("a").gpus(32)).outcome()).isEqualTo("WaitingForCapacity");
    }

    @Test
    void aJobIsTooLargeForItsQuotaOnlyIfBorrowingCouldNotHelp() {
        queue("a", IN_COHORT, gpus(4, "borrowingLimit: 4"));
        queue("b", IN_COHORT, gpus(8));
        run(in("b").gpus(8));

        assertThat(submit(in("a").gpus(8)).outcome()).isEqualTo("WaitingForQuota");
        assertThat(submit(in("a").pods(3).gpus(3)).outcome()).isEqualTo("ExceedsMaxQuota");
    }

    @Test
    void anInfeasibleJobAtTheHeadOfAStrictQueueHoldsUpTheRest() {
        queue("a", STRICT);
        submit(in("a").gpus(9));

        assertThat(submit(in("a").gpus(1)).outcome()).isEqualTo("PendingEvaluation");
    }
}
