package fairlead.bench.agent;

import fairlead.sandbox.cluster.ControlPlane;
import fairlead.sandbox.cluster.Credentials;
import fairlead.sandbox.fleet.Build;
import fairlead.sandbox.fleet.Sandbox;
import fairlead.sandbox.host.Disk;
import fairlead.sandbox.host.Host;
import fairlead.sandbox.host.Ports;
import fairlead.sandbox.host.Processes;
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
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;

/** Runs an agent with the credentials and flags of its pod, and reads what Linux and its health port show of it. */
final class AgentProbe implements AutoCloseable {
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY)
            .version(HttpClient.Version.HTTP_1_1)
            .build();
    private static final Pattern SENT = Pattern.compile("fairlead_agent_messages_sent_total\\{type=\"(\\w+)\"} (\\S+)");

    private final Processes processes = new Processes(Host.current());
    private final String health = Ports.freeAddress();
    private final Path launcher;
    private final Path logs;
    private final Map<String, String> environment;
    private @Nullable ServerProcess server;

    AgentProbe(Build build, String javaOptions, ControlPlane worker, Path logs) {
        this.launcher = build.file("dist/bin/fairlead-agent");
        this.logs = logs;
        Credentials account = worker.serviceAccount(Sandbox.NAMESPACE, "fairlead-agent");
        environment = new HashMap<>(account.asInPod(processes.scratch()));
        environment.put("JAVA_HOME", System.getProperty("java.home", ""));
        environment.put("JAVA_OPTS", javaOptions);
    }

    /** Restarts the agent, and returns the time until it has sent every node to the hub. */
    Duration timeStart() {
        if (server != null) {
            // On SIGTERM the agent releases its Lease, as in a rolling update.
            server.process().destroy();
            server.process().onExit().join();
        }
        long launched = System.nanoTime();
        ServerProcess started = processes.start(
                "measured-agent", logs, List.of(launcher.toString(), "--health-listen", health), environment);
        server = started;
        Awaitility.await("the agent to be ready; see " + started.log())
                .atMost(Duration.ofMinutes(5))
                .pollInterval(Duration.ofMillis(50))
                .pollInSameThread()
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(() -> {
                    started.requireAlive();
                    return get("/readyz").statusCode() == 200;
                });
        return Duration.ofNanos(System.nanoTime() - launched);
    }

    Path log() {
        return running().log();
    }

    double residentMebibytes() {
        return status("VmRSS");
    }

    double peakMebibytes() {
        return status("VmHWM");
    }

    Duration processorTime() {
        return running().process().info().totalCpuDuration().orElseThrow();
    }

    /** How many messages of each type the agent has sent to its hub. */
    Map<String, Long> sent() throws IOException, InterruptedException {
        Map<String, Long> counts = new TreeMap<>();
        SENT.matcher(get("/metrics").body())
                .results()
                .forEach(line -> counts.put(line.group(1), (long) Double.parseDouble(line.group(2))));
        return counts;
    }

    @Override
    public void close() {
        processes.close();
    }

    private ServerProcess running() {
        return Objects.requireNonNull(server, "the agent has not been started");
    }

    private double status(String field) {
        Matcher line = Pattern.compile(field + ":\\s*(\\d+) kB")
                .matcher(Disk.read(
                        Path.of("/proc", Long.toString(running().process().pid()), "status")));
        if (!line.find()) {
            throw new SandboxException("The agent has ended. See " + log());
        }
        return Long.parseLong(line.group(1)) / 1024.0;
    }

    private HttpResponse<String> get(String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://" + health + path))
                .timeout(Duration.ofSeconds(30))
                .build();
        return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
    }
}
