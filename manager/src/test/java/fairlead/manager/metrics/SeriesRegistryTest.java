package fairlead.manager.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SeriesRegistryTest {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final SeriesRegistry series = new SeriesRegistry(registry);

    @Test
    void aMetricStopsGrowingAtItsLimitSaysSoAndHasRoomAgainAfterASweep() {
        Metric wait = Metric.histogram("fairlead_wait_seconds", Metric.waits(16), "Waits", "queue");
        for (int queue = 0; queue < 1003; queue++) {
            series.observe(wait, Duration.ofSeconds(1), "q" + queue);
        }
        assertThat(registry.scrape().lines().filter(line -> line.startsWith("fairlead_wait_seconds")))
                .hasSize(SeriesRegistry.MAX_PER_METRIC);
        assertThat(registry.scrape()).contains("fairlead_metrics_dropped_total{metric=\"fairlead_wait_seconds\"} 3.0");

        series.sweep(id -> true);
        series.sweep(id -> true);
        series.observe(wait, Duration.ofSeconds(1), "late");

        assertThat(registry.scrape())
                .contains("fairlead_wait_seconds_count{queue=\"late\"} 1")
                .doesNotContain("q1");
    }

    @Test
    void aCountOutlastsOneSweepThatDoesNotKnowItsObjectYet() {
        series.count(Metric.counter("fairlead_jobs_total", "Jobs", "queue"), "a\"b\n");

        series.sweep(id -> true);
        series.sweep(id -> false);
        series.sweep(id -> true);

        assertThat(registry.scrape()).contains("fairlead_jobs_total{queue=\"a\\\"b\\n\"} 1.0");
    }
}
