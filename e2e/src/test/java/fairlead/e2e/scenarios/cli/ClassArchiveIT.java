package fairlead.e2e.scenarios.cli;

import static fairlead.e2e.fixtures.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import fairlead.e2e.fixtures.Cli;
import fairlead.e2e.harness.OwnClusters;
import fairlead.sandbox.host.CommandResult;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Host;
import fairlead.sandbox.host.Ports;
import fairlead.sandbox.host.Processes;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The launcher's archive of the CLI's classes, which must never show in a command's output. */
@OwnClusters
@Tag("slow")
class ClassArchiveIT {
    private final Processes processes = new Processes(Host.current());
    private final Path classes = processes.scratch().resolve("fairlead/classes");
    private final Path kubeconfig = processes.scratch().resolve("kubeconfig");
    private HttpServer hub;

    @BeforeEach
    void startHub() throws IOException {
        hub = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        hub.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write("{\"items\":[{\"metadata\":{\"name\":\"w1\"}}]}".getBytes(UTF_8));
            }
        });
        hub.start();
        Disk.write(kubeconfig, """
                current-context: hub
                contexts: [{name: hub, context: {cluster: hub}}]
                clusters: [{name: hub, cluster: {server: "http://%s:%d"}}]
                """.formatted(Ports.LOOPBACK, hub.getAddress().getPort()));
    }

    @AfterEach
    void stopHub() {
        hub.stop(0);
        processes.close();
    }

    @Test
    void commandsAtOnceMakeOneArchiveWhichIsUsedUntilTheJvmRefusesIt() throws IOException {
        fairlead(processes.scratch(), "--help").orThrow();
        assertThat(classes).isEmptyDirectory();

        var other =
                CompletableFuture.runAsync(() -> assertLists(processes.scratch()), work -> new Thread(work).start());
        assertLists(processes.scratch());
        other.join();
        eventually(() -> assertThat(files())
                .satisfiesExactly(
                        archive -> assertThat(archive).endsWith(".jsa"),
                        lock -> assertThat(lock).isEqualTo("lock")));
        assertThat(fairlead(processes.scratch(), "--version", "_JAVA_OPTIONS=-Xlog:class+load")
                        .orThrow())
                .contains("fairlead.cli.CliMain source: shared objects file");

        Path archive = classes.resolve(files().get(0));
        Disk.write(archive, "of another JDK".repeat(1000));
        assertLists(processes.scratch());
        assertThat(archive).doesNotExist();
    }

    @Test
    void aCacheThatCannotBeMadeChangesNothing() {
        assertLists(kubeconfig);
    }

    private void assertLists(Path cache) {
        CommandResult outcome = fairlead(cache, "clusters");
        assertThat(outcome.orThrow()).startsWith("NAME").hasLineCount(2).contains("\nw1 ");
        assertThat(outcome.err()).isEmpty();
    }

    private CommandResult fairlead(Path cache, String argument, String... environment) {
        List<String> command = new ArrayList<>(List.of("env", "JAVA_OPTS=", "XDG_CACHE_HOME=" + cache));
        command.addAll(List.of(environment));
        command.addAll(new Cli(kubeconfig, "default").command(argument));
        return processes.run(Duration.ofMinutes(1), command);
    }

    private List<String> files() throws IOException {
        try (var files = Files.list(classes)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }
}
