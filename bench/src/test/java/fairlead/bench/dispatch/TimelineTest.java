package fairlead.bench.dispatch;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("harness")
class TimelineTest {
    private final Timeline timeline = new Timeline(
            10,
            List.of(
                    new PlacementJobs.Gang("gang", 2, 4, ofSeconds(10)),
                    new PlacementJobs.Gang("late", 1, 1, ofSeconds(20)),
                    new PlacementJobs.Gang("stuck", 2, 8, ofSeconds(10))),
            Map.of("gang", ofSeconds(4), "late", ofSeconds(20)),
            ofSeconds(40));

    @Test
    void idleGpusCountAgainstADispatcherUntilTheLastSmallJobHasStarted() {
        assertThat(timeline.percentBusyWhileJobsFit()).isEqualTo(50);
        assertThat(timeline.percentBusy()).isEqualTo(25);
    }

    @Test
    void aJobThatNeverRanHasWaitedToTheEnd() {
        assertThat(timeline.unfinished()).isOne();
        assertThat(timeline.waits(job -> job.pods() > 1)).containsExactly(ofSeconds(4), ofSeconds(40));
    }

    @Test
    void aPercentileIsAValueThatWasMeasured() {
        Percentiles sample = Percentiles.of(IntStream.rangeClosed(1, 40).mapToObj(i -> Duration.ofMillis(41 - i)));

        assertThat(sample.millisAt(50)).isEqualTo(20);
        assertThat(sample.millisAt(99)).isEqualTo(40);
    }
}
