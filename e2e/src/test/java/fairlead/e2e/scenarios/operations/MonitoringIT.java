package fairlead.e2e.scenarios.operations;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static fairlead.e2e.fixtures.TestJob.job;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.e2e.fixtures.Scenario;
import fairlead.e2e.fixtures.SubmittedJob;
import fairlead.e2e.harness.Heavy;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.kubelet.SimulatedNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The dashboard and the alert rules, against what a real Prometheus scrapes from a manager and an agent. */
@Tag("slow")
class MonitoringIT extends Scenario {
    private static final Pattern METRIC = Pattern.compile("\\b((?:kueue|multikueue|fairlead|jvm|process)_\\w+)");
    private static final List<Pattern> LABELS = Stream.of(
                    "(\\w+)(?:=~|!=|=)\"", "\\b(?:by|on) ?\\(([^)]*)\\)", "\\{\\{(\\w+)}}", "\\$labels\\.(\\w+)")
            .map(Pattern::compile)
            .toList();

    @Test
    @Heavy
    void everyQueryFindsItsMetricsAndLabels(Sandbox sandbox, @TempDir Path directory) throws Exception {
        JsonNode dashboard = Json.MAPPER.readTree(Disk.read(Build.current().file("deploy/monitoring/dashboard.json")));
        try (var prometheus = new Prometheus(
                directory,
                sandbox.manager().healthUrl().getAuthority(),
                sandbox.worker("worker1").agent().healthUrl().getAuthority())) {
            runOneJobEvictOneAndLeaveOneWaiting();

            List<JsonNode> targets = dashboard.findParents("expr");
            assertThat(targets).hasSizeGreaterThan(20);
            for (JsonNode target : targets) {
                String expression = withVariables(target.path("expr").asString());
                eventually(() ->
                        assertThat(prometheus.query(expression)).as(expression).isNotEmpty());
                assertServed(prometheus, expression, Json.text(target.path("legendFormat")));
            }
            for (JsonNode variable : dashboard.at("/templating/list")) {
                String query = variable.path("query").asString();
                if (query.startsWith("label_values")) {
                    assertServed(prometheus, query, query.replaceAll(".*, (\\w+)\\)", "{{$1}}"));
                }
            }
            assertThat(prometheus.rules()).isNotEmpty();
            for (JsonNode rule : prometheus.rules()) {
                assertServed(
                        prometheus,
                        rule.path("query").asString(),
                        rule.path("annotations").toString());
            }
        }
        assertThat(Disk.read(sandbox.manager().log()).lines().filter(line -> line.contains(tenant.name + "/done: ")))
                .anyMatch(
                        line -> line.contains("Admitted by ClusterQueue %s to cluster worker1".formatted(tenant.name)))
                .anyMatch(line -> line.contains("Succeeded"));
    }

    private void runOneJobEvictOneAndLeaveOneWaiting() {
        nodes.add("worker1", SimulatedNode.named("a").gpus(2));
        nodes.openQueue(100, "worker1");
        tenant.submit(job("done").gpus(1).brief()).awaitEnd("Complete");
        SubmittedJob stopped = tenant.submit(job("stopped").gpus(1));
        stopped.awaitRunning();
        tenant.kubectl("patch", "job", "stopped", "--type=merge", "-p", "{\"spec\": {\"suspend\": true}}");
        eventually(() -> assertThat(stopped.evictions()).containsExactly("JobSuspended"));
        tenant.submit(job("huge").gpus(3)).awaitWaiting("FitsNoCluster", "");
    }

    private String withVariables(String expression) {
        return expression
                .replace("$queue", tenant.name)
                .replace("$cluster", ".*")
                .replace("$resource", "nvidia.com/gpu")
                .replace("$__rate_interval", "1m")
                .replace("$__range", "1h");
    }

    private static void assertServed(Prometheus prometheus, String expression, String caption)
            throws IOException, InterruptedException {
        Set<String> served = new HashSet<>();
        List<String> metrics = found(METRIC, expression).toList();
        assertThat(metrics).as(expression).isNotEmpty();
        for (String metric : metrics) {
            eventually(() -> assertThat(prometheus.query(metric)).as(metric).isNotEmpty());
            prometheus
                    .query(metric)
                    .forEach(series -> served.addAll(series.path("metric").propertyNames()));
        }
        assertThat(LABELS.stream().flatMap(pattern -> found(pattern, expression + " " + caption)))
                .as("the labels in %s", expression)
                .isSubsetOf(served);
    }

    private static Stream<String> found(Pattern pattern, String text) {
        return pattern.matcher(text)
                .results()
                .flatMap(match -> Arrays.stream(match.group(1).split(", *", -1)));
    }
}
