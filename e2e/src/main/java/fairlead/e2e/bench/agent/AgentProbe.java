package fairlead.e2e.bench.agent;

import fairlead.e2e.host.Disk;
import fairlead.e2e.host.SandboxException;
import fairlead.e2e.sandbox.FairleadProcess;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;

/** An agent's process, as Linux and its health port show it. */
record AgentProbe(FairleadProcess agent) {
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .proxy(HttpClient.Builder.NO_PROXY)
            .version(HttpClient.Version.HTTP_1_1)
            .build();
    private static final Pattern SENT = Pattern.compile("fairlead_agent_messages_sent_total\\{type=\"(\\w+)\"} (\\S+)");

    /** From the launch until the hub has been sent every node. The agent must have been stopped. */
    Duration timeStart() {
        long launched = System.nanoTime();
        agent.start();
        Awaitility.await("the agent to be ready; see " + agent.log())
                .atMost(Duration.ofMinutes(5))
                .pollInterval(Duration.ofMillis(25))
                .pollInSameThread()
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(() -> !agent.isRunning() || get("/readyz").statusCode() == 200);
        Duration taken = Duration.ofNanos(System.nanoTime() - launched);
        agent.awaitReady();
        return taken;
    }

    double residentMebibytes() {
        return status("VmRSS");
    }

    double peakMebibytes() {
        return status("VmHWM");
    }

    Duration processorTime() {
        return agent.started().process().info().totalCpuDuration().orElseThrow();
    }

    /** How many messages of each type it has sent to its hub. */
    Map<String, Long> sent() throws IOException, InterruptedException {
        Map<String, Long> counts = new TreeMap<>();
        SENT.matcher(get("/metrics").body())
                .results()
                .forEach(line -> counts.put(line.group(1), (long) Double.parseDouble(line.group(2))));
        return counts;
    }

    private double status(String field) {
        Matcher line = Pattern.compile(field + ":\\s*(\\d+) kB")
                .matcher(Disk.read(
                        Path.of("/proc", Long.toString(agent.started().process().pid()), "status")));
        if (!line.find()) {
            throw new SandboxException("The agent has ended. See " + agent.log());
        }
        return Long.parseLong(line.group(1)) / 1024.0;
    }

    private HttpResponse<String> get(String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(agent.healthUrl().resolve(path))
                .timeout(Duration.ofSeconds(30))
                .build();
        return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
    }
}
