package fairlead.manager.scheduler.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.nodes.NodeInfo;
import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NodeTotalsTest {
    @ParameterizedTest
    @ValueSource(longs = {8, Long.MAX_VALUE / 2})
    void followEveryReport(long allocatable) {
        Random random = new Random(1);
        Scheduler scheduler = new Scheduler(SchedulerConfig.DEFAULT);
        for (int report = 0; report < 200; report++) {
            List<NodeInfo> nodes = Stream.generate(
                            () -> NodeInfo.empty("n" + random.nextInt(5), Map.of(), List.of(), gpus(allocatable))
                                    .less(gpus(random.nextLong(allocatable + 1))))
                    .limit(3)
                    .toList();

            scheduler.updateNodes("a", nodes, report % 20 == 0 ? List.of("n0") : List.of());

            assertThat(scheduler.totals("a")).isEqualTo(NodeTotals.of(scheduler.nodes("a")));
        }
    }

    private static Resources gpus(long count) {
        return new Resources(Map.of("nvidia.com/gpu", count));
    }
}
