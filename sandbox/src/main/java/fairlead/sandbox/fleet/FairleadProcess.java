package fairlead.sandbox.fleet;

import fairlead.sandbox.Fleet;
import fairlead.sandbox.cluster.Credentials;
import fairlead.sandbox.cluster.Workspace;
import fairlead.sandbox.host.Ports;
import fairlead.sandbox.host.SandboxException;
import fairlead.sandbox.host.ServerProcess;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The manager or an agent, run from its launcher in dist/bin. It keeps its ports and its log across restarts. */
public final class FairleadProcess implements Fleet.Component {
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY)
            .version(HttpClient.Version.HTTP_1_1)
            .build();

    /** The optimising compiler costs a small machine more than it gives back in a short run. */
    private static final String JAVA_OPTS = "-XX:TieredStopAtLevel=1";

    private final Workspace workspace;
    private final String name;
    private final String health = Ports.freeAddress();
    private volatile List<String> flags;
    private Path launcher;
    private @Nullable ServerProcess server;
    private boolean paused;
    private Map<String, String> credentials = Map.of();
    private String javaOptions = JAVA_OPTS;

    FairleadProcess(Workspace workspace, String name, Path launcher, List<String> flags) {
        this.workspace = workspace;
        this.name = name;
        this.launcher = launcher;
        this.flags = Stream.concat(Stream.of("--health-listen", health), flags.stream())
                .toList();
    }

    public String name() {
        return name;
    }

    /** From its next start, the program runs with these JVM options after the launcher's. */
    public synchronized void useJavaOptions(String options) {
        javaOptions = options;
    }

    /** From its next start, the program finds these credentials as it would in its pod, and gets no kubeconfig. */
    synchronized void runAsInPod(Credentials account) {
        int at = flags.indexOf("--kubeconfig");
        flags = Stream.concat(flags.stream().limit(at), flags.stream().skip(at + 2L))
                .toList();
        credentials = account.asInPod(workspace.processes().scratch().resolve(name + "-account"));
    }

    /** From its next start, the program gets this flag too. */
    public synchronized void addFlag(String flag, String value) {
        flags = Stream.concat(flags.stream(), Stream.of(flag, value)).toList();
    }

    /** From its next start, the process runs this launcher, as after an upgrade. */
    public synchronized void useLauncher(Path other) {
        launcher = other;
    }

    /** Where {@code /healthz}, {@code /readyz} and {@code /metrics} are served. */
    public URI healthUrl() {
        return URI.create("http://" + health);
    }

    /** The value of one of the program's command-line flags. */
    public String flag(String flag) {
        return flags.get(flags.indexOf(flag) + 1);
    }

    public Path log() {
        return workspace.logs().resolve(name + ".log");
    }

    @Override
    public synchronized void start() {
        if (server == null || !server.process().isAlive()) {
            Map<String, String> environment = new HashMap<>(credentials);
            environment.put("JAVA_HOME", System.getProperty("java.home", ""));
            environment.put("JAVA_OPTS", System.getenv().getOrDefault("JAVA_OPTS", javaOptions));
            List<String> command = Stream.concat(Stream.of(launcher.toString()), flags.stream())
                    .toList();
            server = workspace.processes().start(name, workspace.logs(), command, environment);
        } else if (paused) {
            workspace.processes().signal(server, "CONT");
        }
        paused = false;
    }

    @Override
    public void awaitReady() {
        started().await(name + " to be ready", this::isReady);
    }

    @Override
    public synchronized void kill() {
        if (server != null) {
            server.kill();
            server = null;
        }
    }

    @Override
    public synchronized void pause() {
        workspace.processes().signal(started(), "STOP");
        paused = true;
    }

    /** Sends SIGTERM, as a rolling update does. The future completes when the process has exited. */
    public synchronized CompletableFuture<?> stop() {
        Process process = started().process();
        process.destroy();
        return process.onExit();
    }

    public synchronized boolean isRunning() {
        return server != null && server.process().isAlive();
    }

    /** Whether this is a manager that says it leads. */
    public boolean leads() {
        return get("/metrics")
                .filter(metrics -> metrics.contains("\nfairlead_leader 1"))
                .isPresent();
    }

    /** The process, which must have been started and must not have ended by itself. */
    public synchronized ServerProcess started() {
        if (server == null) {
            throw new SandboxException("%s is not running. Start it first.".formatted(name));
        }
        server.requireAlive();
        return server;
    }

    private boolean isReady() {
        return get("/readyz").isPresent();
    }

    /** Reads a path from the health port. Empty unless the answer is 200. */
    public Optional<String> get(String path) {
        HttpRequest request = HttpRequest.newBuilder(healthUrl().resolve(path))
                .timeout(Duration.ofSeconds(5))
                .build();
        try {
            HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
            return response.statusCode() == 200 ? Optional.of(response.body()) : Optional.empty();
        } catch (IOException notListening) {
            return Optional.empty();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SandboxException("Asking %s was interrupted.".formatted(name), e);
        }
    }
}
