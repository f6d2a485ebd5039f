package fairlead.cli.fleet;

import fairlead.cli.ApiServer;
import fairlead.cli.Exit;
import fairlead.cli.Failure;
import fairlead.cli.Installation;
import fairlead.cli.Invocation;
import fairlead.cli.Kubeconfig;
import fairlead.cli.OutputOption;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "join", description = "Connects a cluster to the hub as a worker. It is safe to repeat.")
public final class JoinCommand implements Runnable {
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

    private final Invocation invocation;

    public JoinCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public void run() {
        options.check();
        if (context.isEmpty() && kubeconfig == null) {
            throw new Failure(Exit.USAGE, "no worker is named. Give its context, or --worker-kubeconfig.");
        }
        Kubeconfig file = invocation.workerKubeconfig(kubeconfig);
        String chosen = context.isEmpty() ? file.currentContext() : context;
        try (ApiServer worker = invocation.worker(file, chosen)) {
            String name = options.name(chosen);
            String clusterId = Hub.idOf(worker);
            refuseHubAsWorker(worker, clusterId, chosen);
            var membership = new Membership(Hub.read(invocation.hub()), name);
            var join = new Join(invocation, options, membership, worker, clusterId);
            if (dryRun || output.format().isData()) {
                join.print(output.format());
            } else {
                join.perform();
            }
        }
    }

    private void refuseHubAsWorker(ApiServer worker, String clusterId, String chosen) {
        if (clusterId.equals(Hub.idOf(invocation.hub()))) {
            throw new Failure(
                    ("the worker %s and the hub are the same cluster. Name the hub with --context, and the worker"
                                    + " after \"join\". To run jobs on the hub, use a queue without a MultiKueue check.")
                            .formatted(chosen));
        }
        if (Installation.on(worker).isPresent()) {
            throw new Failure(
                    ("%s runs a Fairlead manager, so it is a hub. Are the two swapped? Name the hub with --context,"
                                    + " and the worker after \"join\".")
                            .formatted(chosen));
        }
    }
}
