package fairlead.cli;

import static org.assertj.core.api.Assertions.assertThat;

import fairlead.cli.command.Invocation;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A mock API server, and a home directory whose kubeconfig points at it. */
@Timeout(60)
public abstract class MockHub {
    protected static final String CLUSTERS = "/apis/fairlead.dev/v1alpha1/workerclusters?limit=500";

    private static final Clock CLOCK = Clock.fixed(Instant.parse("2030-01-01T12:00:00Z"), ZoneOffset.UTC);

    // Held in a field, since the JDK forgets the level of a logger that nobody refers to.
    private static final Logger REQUEST_LOG = Logger.getLogger("io.fabric8.mockwebserver");

    protected final KubernetesMockServer server = new KubernetesMockServer(false);
    public final Map<String, String> environment = new HashMap<>();

    @TempDir
    protected Path home;

    protected Path kubeconfig;

    public record Result(int exitCode, String out, String err) {}

    @BeforeEach
    protected void start() throws IOException {
        REQUEST_LOG.setLevel(Level.WARNING);
        server.init(InetAddress.getLoopbackAddress(), 0);
        environment.put("HOME", home.toString());
        kubeconfig = Files.createDirectory(home.resolve(".kube")).resolve("config");
        Files.writeString(kubeconfig, kubeconfigFor(server.getPort()));
    }

    @AfterEach
    protected void stop() {
        server.destroy();
    }

    protected static String kubeconfigFor(int port) {
        return """
                apiVersion: v1
                kind: Config
                current-context: hub
                contexts:
                - {name: hub, context: {cluster: hub, user: me}}
                - {name: team, context: {cluster: hub, user: me, namespace: team}}
                clusters:
                - {name: hub, cluster: {server: "http://127.0.0.1:%d"}}
                users:
                - {name: me, user: {token: hunter2}}
                """.formatted(port);
    }

    public void serve(String path, String... items) {
        answer(path, 200, "{\"metadata\": {}, \"items\": [%s]}".formatted(String.join(",", items)));
    }

    public void answer(String path, int code, String body) {
        server.expect().get().withPath(path).andReturn(code, body).always();
    }

    protected Result fairlead(String... args) {
        var out = new StringWriter();
        var err = new StringWriter();
        int exitCode = CliMain.run(
                new Invocation(environment, CLOCK, new PrintWriter(out, true), new PrintWriter(err, true)), args);
        return new Result(exitCode, out.toString(), err.toString());
    }

    protected static void assertFails(Result result, int exitCode, String cause) {
        assertThat(result.err())
                .startsWith("error: ")
                .contains(cause)
                .hasLineCount(1)
                .doesNotContain("hunter2");
        assertThat(result.out()).isEmpty();
        assertThat(result.exitCode()).isEqualTo(exitCode);
    }

    protected static String condition(String type, String status, String reason, String message) {
        return """
                {"type": "%s", "status": "%s", "reason": "%s", "message": "%s"}""".formatted(type, status, reason, message);
    }
}
