package fairlead.cli.command.clusters;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.ExitCode;
import fairlead.cli.client.HubInfo;
import fairlead.cli.client.JobSummary;
import fairlead.cli.client.WorkerClusters;
import fairlead.cli.command.Subcommand;
import fairlead.cli.limits.CliLimits;
import fairlead.runtime.kube.ApiPath;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.node.ObjectNode;

@Command(
        name = "give-up",
        description = "Says that a cluster is gone, so that its jobs run again elsewhere."
                + " Any that still run there then run twice.")
public final class GiveUpCommand extends Subcommand implements Runnable {
    @Parameters(paramLabel = "CLUSTER", description = "The cluster's name.")
    private String name = "";

    @Option(names = "--undo", description = "Take it back. Jobs that have moved stay where they are.")
    private boolean undo;

    @Option(names = "--dry-run", description = "Only list the jobs that would move.")
    private boolean dryRun;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "How long to wait for the hub to let go of the jobs. Default: 1m.")
    private Duration timeout = CliLimits.MANAGER_WAIT;

    @Override
    public void run() {
        refuseIf(undo && dryRun, "give --undo or --dry-run, not both.");
        if (undo) {
            takeBack(invocation.workers());
        } else {
            giveUp(invocation.workers());
        }
    }

    private void takeBack(WorkerClusters workers) {
        if (!workers.get(name).at("/spec/givenUp").asBoolean(false)) {
            invocation.say("workercluster/%s was not given up".formatted(name));
            return;
        }
        workers.edit(name, Json.object().put("givenUp", false));
        invocation.say("workercluster/%s no longer given up".formatted(name));
    }

    /** A restored hub waits for every worker that it had, even a worker whose WorkerCluster was not restored. */
    private boolean isAwaited() {
        return HubInfo.on(hub())
                .flatMap(manager -> hub().find(ApiPath.of(ResourceType.CONFIG_MAP)
                        .in(manager.namespace())
                        .named(Names.IDENTITY_CONFIG_MAP)))
                .filter(identity -> List.of(
                                Json.text(identity.at("/data/awaitedWorkers")).split(",", -1))
                        .contains(name))
                .isPresent();
    }

    private void giveUp(WorkerClusters workers) {
        boolean registered = hub().find(WorkerClusters.path(name)).isPresent();
        List<JobSummary> jobs = workers.jobsOn(name);
        if (!registered && jobs.isEmpty() && !isAwaited()) {
            throw new CommandException(
                    ExitCode.NOT_FOUND,
                    "the hub has no cluster \"%s\", and no job is assigned to one. See \"fairlead clusters\"."
                            .formatted(name));
        }
        jobs.stream()
                .filter(job -> !job.state().hasEnded())
                .forEach(job -> invocation.say("%s %s".formatted(job.fullName(), dryRun ? "would move" : "moves")));
        if (dryRun) {
            invocation.say("workercluster/%s given up (dry run)".formatted(name));
            return;
        }
        ObjectNode spec = Json.object().put("givenUp", true);
        if (registered) {
            workers.edit(name, spec);
        } else {
            // The WorkerCluster is where the hub notes which copies to stop, should the cluster return.
            ObjectNode cluster = HubTypes.WORKER_CLUSTER.newObject(ObjectKey.cluster(name));
            hub().post(ApiPath.of(HubTypes.WORKER_CLUSTER), cluster.set("spec", spec));
        }
        invocation.say("workercluster/%s given up".formatted(name));
        WaitProgress.await(
                invocation,
                timeout,
                new ClusterDrain(invocation, name, timeout)::isReleased,
                reason ->
                        "cluster %s still holds jobs. %s It stays given up; \"fairlead give-up %s --undo\" takes that back."
                                .formatted(name, reason, name));
    }
}
