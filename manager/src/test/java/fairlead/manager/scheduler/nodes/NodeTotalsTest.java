package fairlead.manager.scheduler.nodes;

import static fairlead.manager.scheduler.harness.QueueSpecs.GPU;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.scheduler.harness.FakeCluster;
import fairlead.manager.scheduler.harness.SchedulerHarness;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NodeTotalsTest extends SchedulerHarness {

    @ParameterizedTest
    @ValueSource(longs = {8, Long.MAX_VALUE / 2})
    void totalsFollowEveryReport(long allocatable) {
        Random random = new Random(1);
        String node = "{nvidia.com/gpu: %d}".formatted(allocatable);
        FakeCluster cluster = worker("a").nodes(5, node);
        for (int report = 0; report < 200; report++) {
            List<String> names = List.copyOf(cluster.nodesNow().keySet());
            for (int change = 0; change < 3; change++) {
                cluster.leaveFree(names.get(random.nextInt(names.size())), GPU, random.nextLong(allocatable + 1));
            }
            if (report % 20 == 0) {
                cluster.removeNode(names.get(0));
            } else if (report % 20 == 5) {
                cluster.nodes(1, node);
            }

            assertThat(totals("a")).isEqualTo(NodeTotals.of(cluster.nodesNow().values()));
        }
    }
}
