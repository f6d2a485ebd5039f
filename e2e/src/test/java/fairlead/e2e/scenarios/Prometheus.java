package fairlead.e2e.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.e2e.host.Disk;
import fairlead.e2e.host.Host;
import fairlead.e2e.host.Ports;
import fairlead.e2e.host.Processes;
import fairlead.e2e.host.Server;
import fairlead.e2e.programs.Program;
import fairlead.e2e.programs.ProgramFinder;
import fairlead.e2e.programs.Release;
import fairlead.e2e.sandbox.Build;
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
        Server server = processes.start(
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
