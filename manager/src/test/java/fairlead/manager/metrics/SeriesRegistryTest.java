package fairlead.manager.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.manager.limits.Thresholds;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SeriesRegistryTest {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final SeriesRegistry series = new SeriesRegistry(registry);

    @Test
    void aMetricStopsGrowingAtItsLimitSaysSoAndHasRoomAgainAfterASweep() {

        for (int queue = 0; queue < 1003; queue++) {
            observeAWaitIn("q" + queue);
        }
        assertThat(registry.scrape().lines().filter(line -> line.startsWith("fairlead_wait_seconds")))
                .hasSize(Thresholds.MAX_SERIES_PER_METRIC);
        assertThat(registry.scrape()).contains("fairlead_metrics_dropped_total{metric=\"fairlead_wait_seconds\"} 3.0");

        series.sweep(id -> true);
        series.sweep(id -> true);
        observeAWaitIn("late");

        assertThat(registry.scrape())
                .contains("fairlead_wait_seconds_count{queue=\"late\"} 1")
                .doesNotContain("q1");
    }

    @Test
    void aCountOutlastsOneSweepThatDoesNotKnowItsObjectYet() {
        series.count("fairlead_jobs_total", "Jobs", Tags.of("queue", "a\"b\n"));

        series.sweep(id -> true);
        series.sweep(id -> false);
        series.sweep(id -> true);

        assertThat(registry.scrape()).contains("fairlead_jobs_total{queue=\"a\\\"b\\n\"} 1.0");
    }

    private void observeAWaitIn(String queue) {
        series.observe(
                "fairlead_wait_seconds",
                "Waits",
                LeaderMetrics.LONG_WAITS,
                Tags.of("queue", queue),
                Duration.ofSeconds(1));
    }
}
