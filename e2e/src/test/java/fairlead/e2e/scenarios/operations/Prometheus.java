package fairlead.e2e.scenarios.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Host;
import fairlead.sandbox.host.Ports;
import fairlead.sandbox.host.Processes;
import fairlead.sandbox.host.ServerProcess;
import fairlead.sandbox.programs.Program;
import fairlead.sandbox.programs.ProgramFinder;
import fairlead.sandbox.programs.Release;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** A real Prometheus that scrapes these addresses every second, and has Fairlead's alert rules loaded. */
final class Prometheus implements AutoCloseable {
    private final HttpClient http = HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY)
            .version(HttpClient.Version.HTTP_1_1)
            .build();
    private final Processes processes = new Processes(Host.current());
    private final String address = Ports.freeAddress();

    Prometheus(Path directory, String... targets) {
        Path program = new ProgramFinder(Host.current(), processes, System.out::println)
                .find(Program.PROMETHEUS, Release.KUBERNETES);
        Path config = Disk.write(directory.resolve("prometheus.yaml"), """
                global: {scrape_interval: 1s, evaluation_interval: 1s}
                rule_files: ["%s"]
                scrape_configs: [{job_name: any, honor_labels: true, static_configs: [{targets: %s}]}]
                """.formatted(
                Build.current().file("deploy/monitoring/alerts.yaml"), Json.MAPPER.writeValueAsString(targets)));
        ServerProcess server = processes.start(
                "prometheus",
                directory,
                List.of(
                        program.toString(),
                        "--config.file=" + config,
                        "--storage.tsdb.path=" + directory.resolve("data"),
                        "--web.listen-address=" + address),
                Map.of());
        try {
            server.await("Prometheus to be ready", this::isReady);
        } catch (RuntimeException notReady) {
            close();
            throw notReady;
        }
    }

    /** The series that an expression gives now. */
    List<JsonNode> query(String expression) throws IOException, InterruptedException {
        return data("query?query=" + URLEncoder.encode(expression, UTF_8))
                .path("result")
                .valueStream()
                .toList();
    }

    List<JsonNode> rules() throws IOException, InterruptedException {
        return data("rules").at("/groups/0/rules").valueStream().toList();
    }

    @Override
    public void close() {
        processes.close();
    }

    private boolean isReady() throws InterruptedException {
        try {
            return get("/-/ready").statusCode() == 200;
        } catch (IOException notListening) {
            return false;
        }
    }

    private JsonNode data(String path) throws IOException, InterruptedException {
        HttpResponse<String> response = get("/api/v1/" + path);
        assertThat(response.statusCode()).as("%s: %s", path, response.body()).isEqualTo(200);
        return Json.MAPPER.readTree(response.body()).path("data");
    }

    private HttpResponse<String> get(String path) throws IOException, InterruptedException {
        return http.send(
                HttpRequest.newBuilder(URI.create("http://" + address + path))
                        .timeout(Duration.ofSeconds(30))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }
}
