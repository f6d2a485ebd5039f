package fairlead.manager.scheduler.nodes;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.EVICTS_LOWER;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AntiAffinityTest extends SchedulerHarness {
    private static final JobRequest ONE_PER_NODE = in("a").gpus(1).antiAffinity("train", "train");

    @BeforeEach
    void twoNodes() {
        queue("a", gpus(100), EVICTS_LOWER);
        worker("w").nodes(2, 8);
    }

    @Test
    void podsWithAntiAffinityToEachOtherNeedANodeEach() {
        FakeJob job = submit(ONE_PER_NODE.pods(3));
        assertThat(job.why().message()).contains("with their anti-affinity; nearest: w, 2");

        worker("wide").nodes(3, 1);

        assertThat(job.outcome()).isEqualTo("wide");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void thePodsOfOtherJobsCountWhetherReportedOrOnlyAssumed(boolean lag) {
        settle();
        reportsLag = lag;
        run(2, ONE_PER_NODE);

        assertThat(submit(ONE_PER_NODE).outcome()).isEqualTo("WaitingForCapacity");
        assertThat(submit(in("a").gpus(1)).outcome()).isEqualTo("w");
    }

    @Test
    void aRunningPodsAntiAffinityKeepsNewPodsOffItsNode() {
        run(in("a").pods(2).gpus(5).antiAffinity("serve", "train"));

        assertThat(submit(ONE_PER_NODE).outcome()).isEqualTo("WaitingForCapacity");
    }

    @Test
    void preemptionEvictsTheConflictingPodAndNotItsNeighbours() {
        FakeJob conflicting = run(ONE_PER_NODE.pods(2));
        run(2, in("a").gpus(1));

        submit(ONE_PER_NODE.priority(1));

        assertThat(victims()).containsExactly(conflicting);
    }
}
