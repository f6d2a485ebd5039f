package fairlead.manager.core.scenarios.admission;

import static fairlead.manager.core.harness.Samples.gang;
import static fairlead.manager.core.harness.Samples.next;
import static fairlead.manager.core.harness.Samples.node;
import static fairlead.manager.core.harness.Samples.report;
import static fairlead.manager.core.harness.Samples.stalled;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Attempt;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.protocol.AttemptReport.Phase;
import fairlead.manager.core.harness.CoreFixture;
import fairlead.manager.core.harness.FakeAgent;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ScaleUpTest extends CoreFixture {
    private static final String POOL = """
            spec: {elasticPools: [{name: gpus, labels: {pool: gpus}, maxNodes: 2, scaleUpTimeoutSeconds: 200,
                                   allocatable: {nvidia.com/gpu: %s}}]}""";

    private FakeAgent elastic;
    private FakeAgent other;
    private Attempt attempt;

    @BeforeEach
    void aJobGoesToAClusterThatIsScaledToZero() {
        editWorker("worker1", POOL.formatted(8));
        elastic = connect("worker1");
        elastic.has(List.of());
        other = connect("worker2");
        other.has(List.of(node("n1", 0, "")));
        attempt = submit();
        elastic.say(stalled(attempt, 1));
    }

    @Test
    void aJobWaitsForThePoolsTimeoutAndThenMoves() {
        pass(Duration.ofSeconds(199));
        assertThat(elastic.removals()).isEmpty();

        pass(Duration.ofSeconds(1));
        assertThat(workloadConditions().why("Evicted"))
                .isEqualTo(new Problem(
                        "ScaleUpTimedOut",
                        "worker1 did not add nodes to pool gpus within 200 seconds: a pod is unschedulable"));

        other.has(List.of(node("n1", 8, "")));
        elastic.say(report(attempt, Phase.GONE));
        assertThat(other.assigned()).containsExactly(next(attempt));
    }

    @Test
    void aPoolIsNotBlamedForAJobThatStallsOnNodesThatAreThere() {
        elastic.say(node("new", 8, "pool: gpus"), stalled(attempt, 1));

        pass(Duration.ofSeconds(200));

        assertThat(workloadConditions().reason("Evicted")).isEqualTo("UnschedulableOnWorker");
        assertThat(Conditions.of(statusOf("worker1")).has("PoolsUnavailable")).isFalse();
    }

    @Test
    void aJobStaysIfItsNodeComes() {
        pass(Duration.ofSeconds(190));

        elastic.say(node("new", 0, "pool: gpus"), report(attempt, Phase.RUNNING));
        pass(Duration.ofSeconds(100));

        assertThat(elastic.removals()).isEmpty();
    }

    @Test
    void aPoolThatDidNotGrowIsAvoidedByEveryJobForFiveMinutes() {
        pass(Duration.ofSeconds(200));
        elastic.say(report(attempt, Phase.GONE));
        submit(gang("second", 1, 8));

        assertThat(whyWaits("second").message()).contains("pool gpus of worker1 did not grow in time");
        assertThat(Conditions.of(statusOf("worker1")).message("PoolsUnavailable"))
                .contains("gpus until 2030-01-01T12:08:20Z");
        pass(Duration.between(now(), Instant.parse("2030-01-01T12:08:19Z")));
        assertThat(elastic.assigned()).containsExactly(attempt);

        assertThat(Conditions.of(statusOf("worker1")).has("PoolsUnavailable")).isFalse();
        assertThat(elastic.assigned()).hasSize(3);
    }

    @Test
    void theOnlyPoolThatCouldRunAJobIsNotAvoidedAndIsNotAskedForMoreThanItsNodes() {
        other.has(List.of());
        pass(Duration.ofSeconds(200));
        elastic.say(report(attempt, Phase.GONE));

        Stream.of("second", "third", "fourth").forEach(name -> submit(gang(name, 1, 8)));

        assertThat(Stream.of("second", "third", "fourth").map(this::clusterOf))
                .containsExactly("worker1", "worker1", "");
    }

    @Test
    void aPoolThatCouldNotHostThePodIsNoReasonToWaitLonger() {
        editWorker("worker1", POOL.formatted(4));

        pass(Duration.ofSeconds(60));

        assertThat(workloadConditions().reason("Evicted")).isEqualTo("UnschedulableOnWorker");
    }

    @Test
    void aPoolThatCannotBeReadIsReported() {
        editWorker("worker2", POOL.formatted("lots"));

        assertThat(Conditions.of(statusOf("worker2")).message("PoolsUnavailable"))
                .startsWith("Elastic pool gpus is left out: \"lots\"");
    }
}
