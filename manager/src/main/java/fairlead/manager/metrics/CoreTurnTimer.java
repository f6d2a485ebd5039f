package fairlead.manager.metrics;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.stream.LongStream;

/** Times the core's turns. A turn lasts from taking a batch of events until the core can take the next batch. */
public final class CoreTurnTimer {
    private CoreTurnTimer() {}

    public static Timer register(MeterRegistry registry) {
        return Timer.builder("fairlead.core.turn.duration")
                .description("Time for which the core took no events")
                .serviceLevelObjectives(LongStream.of(10, 50, 100, 250, 1_000, 10_000)
                        .mapToObj(Duration::ofMillis)
                        .toArray(Duration[]::new))
                // The maximum covers three such periods, so a new leader's slow first turn is soon forgotten.
                .distributionStatisticExpiry(Duration.ofSeconds(10))
                .distributionStatisticBufferLength(3)
                .register(registry);
    }
}
