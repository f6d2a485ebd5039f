package fairlead.manager.scheduler.placement;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.EVICTS_LOWER;
import static fairlead.manager.scheduler.harness.QueueSpecs.GPU;
import static fairlead.manager.scheduler.harness.QueueSpecs.PLENTY_OF_QUOTA;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.scheduler.harness.FakeCluster;
import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the scheduler remembers from one job, or from one cycle, must not decide wrongly for the next. */
class RememberedAnswersTest extends SchedulerHarness {
    @BeforeEach
    void plentyOfQuota() {
        queue("q", PLENTY_OF_QUOTA);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aResumingJobAndAFreshJobOfOneQueueHaveTheirOwnCandidateClusters(boolean resumingJobIsFirst) {
        worker("old-agent", "cost: 1").nodes(2, 8);
        FakeCluster upgraded = worker("new-agent", "cost: 2").nodes(2, 8);
        upgraded.resumableKinds = upgraded.kinds;
        List<FakeJob> both = submit(2, in("q").gpus(8));

        FakeJob resuming = both.get(resumingJobIsFirst ? 0 : 1).resuming();
        FakeJob fresh = both.get(resumingJobIsFirst ? 1 : 0);

        assertThat(List.of(resuming, fresh)).extracting(FakeJob::outcome).containsExactly("new-agent", "old-agent");
    }

    @Test
    void likeJobsOfTwoPrioritiesHaveTheirOwnVictims() {
        queue("q", EVICTS_LOWER);
        worker("w").nodes(2, 8);
        FakeJob lowest = run(in("q").gpus(4).priority(0).nodeAffinity("kubernetes.io/hostname", "n0"));
        FakeJob middle = run(in("q").gpus(4).priority(5).nodeAffinity("kubernetes.io/hostname", "n0"));
        run(in("q").gpus(8).priority(20));

        submit(in("q").gpus(8).priority(3));
        assertThat(victims()).isEmpty();

        submit(in("q").gpus(8).priority(9));
        assertThat(victims()).containsExactlyInAnyOrder(lowest, middle);
    }

    @Test
    void roomThatComesFreeIsFoundAlthoughAnotherNodeFillsInTheSameReport() {
        worker("w").busyNodes(2, 4);
        FakeJob job = submit(in("q").gpus(6));
        assertThat(job.outcome()).isEqualTo("WaitingForCapacity");

        worker("w").leaveFree("n0", GPU, 0).leaveFree("n1", GPU, 6);

        assertThat(job.nodes()).containsExactly("n1");
    }

    /** On empty nodes the large pod takes the small node, which leaves the small pods one place short. */
    @Test
    void aJobWhosePodSetsWereNotPackedOntoEmptyNodesStartsOnceTheyAre() {
        worker("w").nodes(1, 4).nodes(1, 7);
        FakeJob job = submit(
                in("q").requesting("{nvidia.com/gpu: 3, cpu: 1}").andPods(4).gpus(2));
        assertThat(job.outcome()).isEqualTo("FitsNoCluster");

        worker("w").leaveFree("n0", "cpu", 0);

        assertThat(job.outcome()).isEqualTo("w");
    }
}
