package fairlead.cli.command.membership;

import fairlead.cli.client.ClusterClient;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.ExitCode;
import fairlead.cli.client.HubInfo;
import fairlead.cli.client.Kubeconfig;
import fairlead.cli.command.Subcommand;
import fairlead.cli.output.OutputOption;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "join", description = "Connects a cluster to the hub as a worker. It is safe to repeat.")
public final class JoinCommand extends Subcommand implements Runnable {
    @Parameters(
            arity = "0..1",
            paramLabel = "CONTEXT",
            description = "The worker's context. The hub is the current one, or --context.")
    private String context = "";

    @Option(
            names = "--worker-kubeconfig",
            paramLabel = "FILE",
            description = "The worker's kubeconfig, if it is not the hub's. CONTEXT then defaults to its current one.")
    private @Nullable Path kubeconfig;

    @Option(
            names = "--dry-run",
            description = "Check, and print the manifests without their secrets. -o does that too.")
    private boolean dryRun;

    @Mixin
    private final JoinOptions options = new JoinOptions();

    @Mixin
    private final OutputOption output = new OutputOption();

    @Override
    public void run() {
        options.check();
        if (context.isEmpty() && kubeconfig == null) {
            throw new CommandException(ExitCode.USAGE, "no worker is named. Give its context, or --worker-kubeconfig.");
        }
        Kubeconfig file = invocation.workerKubeconfig(kubeconfig);
        String chosen = context.isEmpty() ? file.currentContext() : context;
        try (ClusterClient worker = invocation.worker(file, chosen)) {
            String name = options.name(chosen);
            String clusterId = HubInfo.idOf(worker);
            refuseHubAsWorker(worker, clusterId, chosen);
            var membership = new Membership(HubInfo.read(invocation.hub()), name);
            var join = new Join(invocation, options, membership, worker, clusterId);
            if (dryRun || output.format().isData()) {
                join.print(output.format());
            } else {
                join.perform();
            }
        }
    }

    private void refuseHubAsWorker(ClusterClient worker, String clusterId, String chosen) {
        if (clusterId.equals(HubInfo.idOf(invocation.hub()))) {
            throw new CommandException(
                    ("the worker %s and the hub are the same cluster. Name the hub with --context, and the worker"
                                    + " after \"join\". To run jobs on the hub, use a queue without a MultiKueue check.")
                            .formatted(chosen));
        }
        if (HubInfo.on(worker).isPresent()) {
            throw new CommandException(
                    ("%s runs a Fairlead manager, so it is a hub. Are the two swapped? Name the hub with --context,"
                                    + " and the worker after \"join\".")
                            .formatted(chosen));
        }
    }
}
