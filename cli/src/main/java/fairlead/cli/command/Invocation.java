package fairlead.cli.command;

import fairlead.cli.client.ClusterClient;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.ExitCode;
import fairlead.cli.client.Kubeconfig;
import fairlead.cli.client.Target;
import fairlead.cli.output.Terminal;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.utils.Utils;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What one run of the program gives its command: the hub that the flags select, the terminal and the time. */
public final class Invocation implements AutoCloseable {
    private static final Pattern NAMESPACE = Pattern.compile("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?");

    private final HubOptions options;
    private final Map<String, String> environment;
    private final Clock clock;
    private final PrintWriter out;
    private final PrintWriter err;
    private @Nullable Config config;
    private @Nullable ClusterClient hub;

    public Invocation(
            HubOptions options, Map<String, String> environment, Clock clock, PrintWriter out, PrintWriter err) {
        this.options = options;
        this.environment = environment;
        this.clock = clock;
        this.out = out;
        this.err = err;
    }

    /** Connects at the first call, which must come after the flags are parsed. It is closed when the command ends. */
    public synchronized ClusterClient hub() {
        if (hub == null) {
            hub = new ClusterClient(Target.HUB, config(), options.requestTimeout);
        }
        return hub;
    }

    public synchronized boolean hasUsedHub() {
        return hub != null;
    }

    /** Where workers' contexts are looked up: in this file, or else where the hub's is. */
    public Kubeconfig workerKubeconfig(@Nullable Path file) {
        return Kubeconfig.find(Target.WORKER, file != null ? file : options.kubeconfig, environment);
    }

    /** The caller closes it. */
    public ClusterClient worker(Kubeconfig kubeconfig, String context) {
        return new ClusterClient(Target.WORKER, kubeconfig.select(context), options.requestTimeout);
    }

    /** From -n, or else the context. */
    public String namespace() {
        String chosen = options.namespace.isEmpty() ? config().getNamespace() : options.namespace;
        String namespace = Utils.isNullOrEmpty(chosen) ? "default" : chosen;
        if (!NAMESPACE.matcher(namespace).matches()) {
            throw new CommandException(
                    "\"%s\" cannot be a namespace. Give -n lower-case letters, digits and '-'.".formatted(namespace));
        }
        return namespace;
    }

    /** For the answer. It flushes at each println; {@code checkError()} tells that the reader has gone. */
    public PrintWriter out() {
        return out;
    }

    /** For progress, warnings and hints. */
    public PrintWriter err() {
        return err;
    }

    /** One line of the answer. */
    public void say(String line) {
        out.println(Terminal.safe(line));
    }

    public void warn(String line) {
        err.println("warning: " + Terminal.safe(line));
    }

    public Clock clock() {
        return clock;
    }

    public Map<String, String> environment() {
        return environment;
    }

    private synchronized Config config() {
        if (config == null) {
            config =
                    Kubeconfig.find(Target.HUB, options.kubeconfig, environment).select(options.context);
            if (!options.user.isEmpty()) {
                config.setImpersonateUsername(options.user);
                config.setImpersonateGroups(options.groups.toArray(String[]::new));
            } else if (!options.groups.isEmpty()) {
                throw new CommandException(ExitCode.USAGE, "--as-group needs a user. Add --as.");
            }
        }
        return config;
    }

    @Override
    public synchronized void close() {
        if (hub != null) {
            hub.close();
        }
    }
}
