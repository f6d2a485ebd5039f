package fairlead.runtime.login;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kube.Conditions;
import fairlead.runtime.limits.RuntimeLimits;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Logs in through a credential plugin. fabric8's own way mixes the plugin's prompts into its answer, and goes on
 * without credentials when it fails.
 */
public final class ExecLogin {
    /** Who waits for the plugin. */
    public sealed interface Caller {
        /**
         * A person, who sees the plugin's prompts and may take any time to answer them.
         *
         * @param kubeconfig the file that names the plugin, from which a relative command starts
         */
        record Person(Path kubeconfig, Map<String, String> environment) implements Caller {}

        /**
         * A server. It drops what the plugin writes to standard error, since that may hold credentials.
         *
         * @param origin the setting that names the plugin, for messages
         */
        record Server(String origin, Duration timeout) implements Caller {}
    }

    private final JsonNode exec;
    private final JsonNode cluster;
    private final Caller caller;

    /** Both sections are as in a kubeconfig. The plugin learns of the cluster only if exec sets provideClusterInfo. */
    public ExecLogin(JsonNode exec, JsonNode cluster, Caller caller) {
        this.exec = exec;
        this.cluster = cluster;
        this.caller = caller;
    }

    /**
     * Blocks until the plugin has ended.
     *
     * @throws InvalidInputException with a sentence that starts with "the login plugin", and quotes none of its output
     */
    public ExecCredential run() {
        Process plugin = start();
        try {
            return parse(answerOf(plugin));
        } catch (TimeoutException e) {
            throw failure("did not answer in time, and was stopped. " + remedy());
        } catch (IOException | ExecutionException e) {
            throw failure("broke off its answer (%s). %s".formatted(Text.cause(e), remedy()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failure("was interrupted.");
        } finally {
            kill(plugin);
        }
    }

    private Process start() {
        try {
            return process().start();
        } catch (IOException | IllegalArgumentException e) {
            String hint = Json.text(exec.path("installHint"));
            String cause = e instanceof IOException ? Text.cause(e) : "its command or env is malformed";
            throw failure("cannot be run (%s). %s".formatted(cause, hint.isEmpty() ? "Install it." : hint));
        }
    }

    private byte[] answerOf(Process plugin)
            throws IOException, InterruptedException, ExecutionException, TimeoutException {
        long limit = caller instanceof Caller.Server server ? server.timeout().toNanos() : Long.MAX_VALUE;
        long began = System.nanoTime();
        plugin.getOutputStream().close();
        // A read from a pipe has no timeout, so it gets a thread that can be left behind.
        FutureTask<byte[]> output = new FutureTask<>(() -> {
            try (InputStream out = plugin.getInputStream()) {
                return out.readNBytes(RuntimeLimits.MAX_PLUGIN_BYTES);
            }
        });
        Thread reader = new Thread(output, "login-plugin-output");
        reader.setDaemon(true);
        reader.start();
        byte[] answer = output.get(limit, NANOSECONDS);
        if (answer.length == RuntimeLimits.MAX_PLUGIN_BYTES) {
            throw failure("printed more than any credential takes, and was stopped. " + remedy());
        }
        if (!plugin.waitFor(limit - (System.nanoTime() - began), NANOSECONDS)) {
            throw new TimeoutException();
        }
        if (plugin.exitValue() != 0) {
            throw failure("ended with code %d. %s".formatted(plugin.exitValue(), remedy()));
        }
        return answer;
    }

    /** A plugin is often a script, whose children would outlive it. Handles are used since they never wait for a pipe. */
    private static void kill(Process plugin) {
        if (plugin.isAlive()) {
            List<ProcessHandle> children = plugin.descendants().toList();
            plugin.toHandle().destroyForcibly();
            children.forEach(ProcessHandle::destroyForcibly);
        }
    }

    private ExecCredential parse(byte[] answer) {
        try {
            JsonNode status = Json.MAPPER.readTree(answer).path("status");
            var credential = new ExecCredential(
                    Json.text(status.path("token")),
                    Json.text(status.path("clientCertificateData")),
                    Json.text(status.path("clientKeyData")),
                    Conditions.parseTime(Json.text(status.path("expirationTimestamp"))));
            if (!credential.token().isEmpty() || !credential.keyPem().isEmpty()) {
                return credential;
            }
        } catch (JacksonException e) {
            // The parser's message would quote the answer, credentials included.
        }
        throw failure("printed no ExecCredential with a token or a key. Check that kubectl can log in with it.");
    }

    // From Java 22 to 24 there is a console even without a terminal, and a plugin then finds that out by itself.
    @SuppressWarnings("SystemConsoleNull")
    private ProcessBuilder process() {
        String command = Json.text(exec.path("command"));
        var builder = new ProcessBuilder().redirectError(Redirect.DISCARD);
        Map<String, String> variables = builder.environment();
        boolean interactive = false;
        if (caller instanceof Caller.Person person) {
            command = command.contains("/")
                    ? person.kubeconfig().resolveSibling(command).toString()
                    : command;
            interactive = System.console() != null
                    && !Json.text(exec.path("interactiveMode")).equals("Never");
            builder.redirectError(Redirect.INHERIT).redirectInput(interactive ? Redirect.INHERIT : Redirect.PIPE);
            variables.putAll(person.environment());
        }
        List<String> line = new ArrayList<>(List.of(command));
        line.addAll(Json.texts(exec.path("args")));
        exec.path("env")
                .forEach(
                        variable -> variables.put(Json.text(variable.path("name")), Json.text(variable.path("value"))));
        variables.put("KUBERNETES_EXEC_INFO", request(interactive).toString());
        return builder.command(line);
    }

    private ObjectNode request(boolean interactive) {
        ObjectNode request = Json.object()
                .put("apiVersion", Json.text(exec.path("apiVersion")))
                .put("kind", "ExecCredential");
        ObjectNode spec = request.putObject("spec").put("interactive", interactive);
        if (exec.path("provideClusterInfo").asBoolean(false)) {
            ObjectNode info = spec.putObject("cluster").setAll((ObjectNode) cluster);
            info.remove(List.of("extensions", "certificate-authority"));
            cluster.path("extensions")
                    .valueStream()
                    .filter(entry -> Json.text(entry.path("name")).equals("client.authentication.k8s.io/exec"))
                    .forEach(entry -> info.set("config", entry.path("extension")));
        }
        return request;
    }

    private String remedy() {
        return caller instanceof Caller.Person ? "Log in again." : "Run it in the manager's container to see why.";
    }

    private InvalidInputException failure(String predicate) {
        String origin = caller instanceof Caller.Person person
                ? "kubeconfig " + person.kubeconfig()
                : ((Caller.Server) caller).origin();
        return new InvalidInputException(
                "the login plugin %s of %s %s".formatted(Json.text(exec.path("command")), origin, predicate));
    }
}
