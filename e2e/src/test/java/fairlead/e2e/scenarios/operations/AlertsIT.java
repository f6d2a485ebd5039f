package fairlead.e2e.scenarios.operations;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Evaluates the alert rules in a real Prometheus, on made-up values. {@link MonitoringIT} checks that the metrics they
 * name exist.
 */
@Tag("slow")
class AlertsIT {
    /** Each series, with a healthy and an unhealthy value. A value with a plus sign is added at each scrape. */
    private static final String FIGURES = """
            fairlead_leader                                                                  1     0
            fairlead_cluster_ready{cluster="w1"}                                             1     0
            fairlead_cluster_workloads{cluster="w1"}                                         3     3
            fairlead_cluster_failing_jobs{cluster="w1"}                                      0     1
            fairlead_cluster_unknown_copies{cluster="w1"}                                    0     2
            fairlead_cluster_overdue_stops{cluster="w1"}                                     0     1
            kueue_evicted_workloads_total{cluster_queue="q",reason="Preempted"}              +9    +0
            kueue_evicted_workloads_total{cluster_queue="q",reason="RejectedByWorker"}       +0    +9
            kueue_pending_workloads{cluster_queue="q",status="inadmissible"}                 4     4
            kueue_cluster_queue_status{cluster_queue="q",status="pending"}                   0     1
            kueue_pending_workloads{cluster_queue="unused",status="inadmissible"}            0     0
            kueue_cluster_queue_status{cluster_queue="unused",status="pending"}              1     1
            kueue_unadmitted_workloads{cluster_queue="q",underlying_cause="WaitingForQuota"} 4     0
            kueue_unadmitted_workloads{cluster_queue="q",underlying_cause="FitsNoCluster"}   0     4
            fairlead_dispatch_latency_seconds_bucket{cluster="w1",le="10.24"}                +1    +0
            fairlead_dispatch_latency_seconds_bucket{cluster="w1",le="20.48"}                +1    +99
            fairlead_dispatch_latency_seconds_bucket{cluster="w1",le="+Inf"}                 +1    +99
            fairlead_hub_writes_total{result="ok"}                                           +9    +0
            fairlead_hub_writes_total{result="refused"}                                      +1    +999
            fairlead_certificate_expiry_timestamp_seconds{certificate="ca"}                  9e10  1e9
            """;

    private final Map<String, Double> totals = new HashMap<>();
    private volatile boolean broken;

    @Test
    void everyAlertIsQuietUntilItsFiguresGoWrong(@TempDir Path directory) throws IOException, InterruptedException {
        HttpServer exporter = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        exporter.createContext("/metrics", this::serve);
        exporter.start();
        try (var prometheus = new Prometheus(
                directory, Ports.LOOPBACK + ":" + exporter.getAddress().getPort())) {
            eventually(() -> assertThat(prometheus.query("count_over_time(fairlead_leader[5m]) > 3"))
                    .isNotEmpty());
            eventually(() -> assertEveryRuleIs("inactive", prometheus));

            broken = true;

            eventually(() -> assertEveryRuleIs("pending", prometheus));
            String manual = Disk.read(Build.current().file("docs/monitoring.md"));
            assertThat(prometheus.rules()).allSatisfy(rule -> {
                assertThat(rule.at("/alerts/0/annotations").toString())
                        .contains("summary")
                        .doesNotContain("{{", "<no value>", "  ");
                assertThat(manual).contains("`" + rule.path("name").asString() + "`");
            });
        } finally {
            exporter.stop(0);
        }
    }

    private static void assertEveryRuleIs(String state, Prometheus prometheus)
            throws IOException, InterruptedException {
        assertThat(prometheus.rules())
                .isNotEmpty()
                .allSatisfy(rule -> assertThat(rule.path("health").asString() + " "
                                + rule.path("state").asString())
                        .as(rule.path("name").asString())
                        .isEqualTo("ok " + state));
    }

    private void serve(HttpExchange exchange) throws IOException {
        int column = broken ? 2 : 1;
        byte[] body = FIGURES.lines()
                .map(line -> line.split(" +", -1))
                .map(row -> row[0] + " " + value(row[0], row[column]) + "\n")
                .collect(Collectors.joining())
                .getBytes(UTF_8);
        exchange.getResponseHeaders().add("Content-Type", "text/plain; version=0.0.4");
        exchange.sendResponseHeaders(200, body.length);
        try (exchange) {
            exchange.getResponseBody().write(body);
        }
    }

    private double value(String series, String text) {
        double number = Double.parseDouble(text);
        return text.startsWith("+") ? totals.merge(series, number, Double::sum) : number;
    }
}
