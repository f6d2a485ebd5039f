package fairlead.manager.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.nodes.NodeRoom;
import fairlead.api.resources.Resources;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TotalsTest {
    @ParameterizedTest
    @ValueSource(longs = {8, Long.MAX_VALUE / 2})
    void followEveryReport(long allocatable) {
        Random random = new Random(1);
        Scheduler scheduler = new Scheduler(Rules.DEFAULT);
        for (int report = 0; report < 200; report++) {
            List<NodeRoom> nodes = Stream.generate(
                            () -> NodeRoom.empty("n" + random.nextInt(5), Map.of(), List.of(), gpus(allocatable))
                                    .less(gpus(random.nextLong(allocatable + 1))))
                    .limit(3)
                    .toList();

            scheduler.updateNodes("a", nodes, report % 20 == 0 ? List.of("n0") : List.of());

            assertThat(scheduler.totals("a")).isEqualTo(Totals.of(scheduler.nodes("a")));
        }
    }

    private static Resources gpus(long count) {
        return new Resources(Map.of("nvidia.com/gpu", count));
    }
}
