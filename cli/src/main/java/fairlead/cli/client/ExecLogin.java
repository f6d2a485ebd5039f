package fairlead.cli.client;

import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Secrets;
import fairlead.cli.limits.CliLimits;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Logs in through a kubeconfig's credential plugin. fabric8's own way mixes the plugin's prompts into its answer, and
 * goes on without credentials when it fails.
 */
final class ExecLogin {

    private final JsonNode exec;
    private final JsonNode cluster;
    private final Path kubeconfig;
    private final Map<String, String> environment;
    private JsonNode credential = Json.object();

    ExecLogin(JsonNode exec, JsonNode cluster, Path kubeconfig, Map<String, String> environment) {
        this.exec = exec;
        this.cluster = cluster;
        this.kubeconfig = kubeconfig;
        this.environment = environment;
    }

    void applyTo(Config config) {
        credential = run();
        if (credential.hasNonNull("clientKeyData")) {
            config.setClientCertData(Secrets.encode(Json.text(credential.path("clientCertificateData"))));
            config.setClientKeyData(Secrets.encode(Json.text(credential.path("clientKeyData"))));
        }
        if (credential.hasNonNull("token")) {
            config.setOauthTokenProvider(this::token);
        }
    }

    /** Runs the plugin again when its token expires, since a drain or a dashboard can outlast a token. */
    private synchronized String token() {
        String expiry = Json.text(credential.path("expirationTimestamp"));
        if (!expiry.isEmpty() && Instant.now().plus(CliLimits.TOKEN_RENEWAL).isAfter(Conditions.instant(expiry))) {
            credential = run();
        }
        return Json.text(credential.path("token"));
    }

    private JsonNode run() {
        try {
            Process plugin = process().start();
            byte[] answer;
            try (InputStream out = plugin.getInputStream()) {
                plugin.getOutputStream().close();
                answer = out.readAllBytes();
            }
            if (plugin.waitFor() != 0) {
                throw failure("ended with code %d. Log in again.".formatted(plugin.exitValue()));
            }
            JsonNode status = Json.MAPPER.readTree(answer).path("status");
            if (status.hasNonNull("token") || status.hasNonNull("clientKeyData")) {
                return status;
            }
        } catch (IOException e) {
            String hint = Json.text(exec.path("installHint"));
            throw failure("cannot be run (%s). %s".formatted(Text.cause(e), hint.isEmpty() ? "Install it." : hint));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failure("was interrupted.");
        } catch (JacksonException e) {
            // The parser's message would quote the answer, credentials included.
        }
        throw failure("printed no ExecCredential with a token or a key. Check that kubectl can log in with it.");
    }

    // From Java 22 to 24 there is a console even without a terminal, and a plugin then finds that out by itself.
    @SuppressWarnings("SystemConsoleNull")
    private ProcessBuilder process() {
        String command = Json.text(exec.path("command"));
        List<String> line = new ArrayList<>();
        line.add(command.contains("/") ? kubeconfig.resolveSibling(command).toString() : command);
        exec.path("args").forEach(argument -> line.add(Json.text(argument)));
        boolean interactive = System.console() != null
                && !Json.text(exec.path("interactiveMode")).equals("Never");
        var builder = new ProcessBuilder(line)
                .redirectError(Redirect.INHERIT)
                .redirectInput(interactive ? Redirect.INHERIT : Redirect.PIPE);
        Map<String, String> variables = builder.environment();
        variables.putAll(environment);
        exec.path("env")
                .forEach(
                        variable -> variables.put(Json.text(variable.path("name")), Json.text(variable.path("value"))));
        variables.put("KUBERNETES_EXEC_INFO", request(interactive).toString());
        return builder;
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

    private CommandException failure(String predicate) {
        return new CommandException("the login plugin %s of kubeconfig %s %s"
                .formatted(Json.text(exec.path("command")), kubeconfig, predicate));
    }
}
