package fairlead.manager.scheduler.nodes;

import static fairlead.manager.scheduler.harness.JobRequest.in;
import static fairlead.manager.scheduler.harness.QueueSpecs.EVICTS_LOWER;
import static fairlead.manager.scheduler.harness.QueueSpecs.IN_COHORT;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpus;
import static fairlead.manager.scheduler.harness.QueueSpecs.gpusOfXThenY;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.scheduler.harness.FakeJob;
import fairlead.manager.scheduler.harness.JobRequest;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ElasticPoolsTest extends SchedulerHarness {
    private static final String POOL =
            "elasticPools: [{name: gpu, labels: {model: x}, allocatable: {nvidia.com/gpu: 8, cpu: 64}, maxNodes: 2}]";
    private static final JobRequest NODE = in("a").gpus(8);

    @BeforeEach
    void scaledToZero() {
        queue("a", gpus(100));
        worker("cloud", POOL);
    }

    @Test
    void aClusterWithNoNodesGetsAsManyJobsAsItsPoolCanGrowFor() {
        assertThat(submit(3, NODE))
                .extracting(FakeJob::outcome)
                .containsExactly("cloud", "cloud", "WaitingForCapacity");
    }

    @Test
    void nodesThatHaveComeAreNotCountedTwice() {
        FakeJob first = run(NODE);
        worker("cloud").nodes(1, 8, "model: x");

        assertThat(first.nodes()).containsExactly("n0");
        assertThat(startedOf(3, NODE)).isEqualTo(1);
    }

    @Test
    void roomThatExistsComesBeforeGrowthEvenOnADearerCluster() {
        worker("dear", "cost: 9").nodes(1, 8);

        assertThat(submit(2, NODE)).extracting(FakeJob::outcome).containsExactly("dear", "cloud");
    }

    @Test
    void roomThatExistsComesBeforeGrowthEvenInALaterFlavor() {
        queue("a", gpusOfXThenY(100, 100));
        worker("fixed").nodes(1, 8, "model: 'y'");

        assertThat(run(NODE).admission().flavorNames()).containsExactly("y");
        assertThat(run(NODE).admission().flavorNames()).containsExactly("x");
    }

    @Test
    void aQueueKeepsItsOwnQuotaInAFlavorWithRoomFromAnOlderBorrower() {
        queue("a", IN_COHORT, gpusOfXThenY(0, 8));
        queue("b", IN_COHORT, gpusOfXThenY(0, 0));
        queue("lender", IN_COHORT, gpusOfXThenY(100, 0));
        worker("fixed").nodes(1, 8, "model: 'y'");

        submit(in("a").gpus(4));
        submit(in("b").gpus(4));
        FakeJob second = submit(in("a").gpus(4));

        assertThat(second.outcome()).isEqualTo("fixed");
    }

    @Test
    void growthComesBeforeEviction() {
        queue("a", EVICTS_LOWER);
        worker("fixed").nodes(1, 8);
        run(NODE);

        assertThat(submit(NODE.priority(9)).outcome()).isEqualTo("cloud");
        assertThat(victims()).isEmpty();
    }

    @Test
    void oneClusterGrowsForAJobAndItIsTheCheapest() {
        worker("cloud", "cost: 2");
        worker("cheap", POOL, "cost: 1");

        assertThat(submit(NODE.pods(2)).outcome()).isEqualTo("cheap");
        assertThat(submit(NODE.pods(3)).outcome()).isEqualTo("FitsNoCluster");
    }

    @Test
    void aJobMaySpanNodesThatExistAndNodesToCome() {
        worker("cloud").nodes(1, 8);

        assertThat(submit(NODE.pods(3)).outcome()).isEqualTo("cloud");
    }

    @Test
    void aPoolServesOnlyPodsThatFitItsShapeLabelsAndTaints() {
        worker("cloud", POOL.replace("maxNodes", "taints: [{key: spot, effect: NoSchedule}], maxNodes"));
        JobRequest tolerant = NODE.tolerating("spot");

        assertThat(Stream.of(NODE, tolerant.gpus(9), tolerant.selecting("model: z"), tolerant.selecting("model: x"))
                        .map(request -> submit(request).outcome()))
                .containsExactly("FitsNoCluster", "FitsNoCluster", "FitsNoCluster", "cloud");
    }

    @Test
    void aPoolThatFailedToGrowIsPassedOverForAWhile() {
        worker("cloud").avoidedPools = Set.of("gpu");
        worker("second", POOL);
        assertThat(submit(NODE.pods(2)).outcome()).isEqualTo("second");
        FakeJob next = submit(NODE);
        assertThat(next.why().message()).contains("pool gpu of cloud did not grow in time");

        worker("cloud").avoidedPools = Set.of();

        assertThat(next.outcome()).isEqualTo("cloud");
    }
}
