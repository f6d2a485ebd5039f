package fairlead.cli.dashboard;

import fairlead.cli.client.CommandException;
import fairlead.cli.client.ExitCode;
import fairlead.cli.command.Invocation;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "dashboard",
        description = {
            "Serves a live, read-only page of clusters, queues and jobs.",
            "It shows all namespaces that you may list, or only the one given with -n."
        })
public final class DashboardCommand implements Runnable {
    private static final Duration WATCH_LENGTH = Duration.ofSeconds(20);
    private static final Duration GRACE = Duration.ofSeconds(10);

    @Option(names = "--port", paramLabel = "PORT", description = "The port to listen on. Default: a free one.")
    private int port;

    @Option(
            names = "--address",
            paramLabel = "HOST",
            description = "The address to listen on. Default: 127.0.0.1, which only this machine can reach.")
    private String host = "127.0.0.1";

    @Spec
    private CommandSpec spec = CommandSpec.create();

    private final Invocation invocation;

    public DashboardCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public void run() {
        InetSocketAddress address = address();
        NamespaceScope scope = new NamespaceScope(
                invocation.namespace(),
                !spec.findOption("--namespace").<String>getValue().isEmpty());
        HubReader reader = new HubReader(invocation.hub(), WATCH_LENGTH, GRACE);
        try (Dashboard dashboard = new Dashboard(address, reader, scope, invocation.clock())) {
            if (!address.getAddress().isLoopbackAddress()) {
                invocation.warn("other machines can reach the dashboard, and its token and data travel"
                        + " unencrypted. Prefer an SSH tunnel.");
            }
            invocation.err().println("Open this address, which is yours alone. Ctrl-C stops the dashboard.");
            invocation.out().println(dashboard.url());
            new CountDownLatch(1).await();
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    private InetSocketAddress address() {
        if (port < 0 || port > 65_535) {
            throw new CommandException(
                    ExitCode.USAGE, "%d is not a port. Give --port one from 1 to 65535.".formatted(port));
        }
        InetSocketAddress address = new InetSocketAddress(host, port);
        if (address.isUnresolved()) {
            throw new CommandException(
                    ExitCode.USAGE,
                    "\"%s\" is not an address. Give --address one of this machine's, without a port.".formatted(host));
        }
        return address;
    }
}
