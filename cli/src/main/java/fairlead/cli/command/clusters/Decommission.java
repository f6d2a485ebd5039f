package fairlead.cli.command.clusters;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.JobSummary;
import fairlead.cli.client.WorkerClusters;
import fairlead.cli.command.Invocation;
import fairlead.cli.limits.CliLimits;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Frees a cluster of all its jobs, so that its registration can be deleted. */
public record Decommission(Invocation invocation, WorkerClusters workers, String name, Duration timeout) {
    public void refuseIfBusy() {
        List<JobSummary> running = running();
        if (!running.isEmpty()) {
            throw new CommandException(
                    ("cluster %s still has %s. Add --drain to move them, or --give-up if the cluster is gone"
                                    + " and they have stopped.")
                            .formatted(name, ClusterDrain.describe(running)));
        }
    }

    public void cordonIdle() {
        refuseIfBusy();
        // A job may be admitted until the manager has seen the cordon.
        workers.edit(name, Json.object().put("cordon", true));
        invocation.say("workercluster/%s cordoned".formatted(name));
        await(progress -> {
            progress.note(WaitProgress.NO_MANAGER);
            return WorkerClusters.isCurrent(workers.get(name), "Ready");
        });
        refuseIfBusy();
        if (!workers.jobsOn(name).isEmpty()) {
            drain(Duration.ZERO);
        }
    }

    /** A drain also releases the copies of finished jobs that are being kept. */
    public void drain(@Nullable Duration grace) {
        if (!Conditions.of(workers.get(name).path("status")).isTrue("Ready")
                && running().isEmpty()) {
            giveUp();
            return;
        }
        var drain = new ClusterDrain(invocation, name);
        drain.start(grace);
        drain.await(timeout);
        awaitRelease();
    }

    public void giveUp() {
        workers.edit(name, Json.object().put("givenUp", true));
        invocation.say("workercluster/%s given up".formatted(name));
        awaitRelease();
    }

    private void awaitRelease() {
        await(progress -> isReleased(workers, name, progress));
    }

    /** Whether the manager has seen the cluster's spec and has let go of all its jobs. If not, progress says why. */
    static boolean isReleased(WorkerClusters workers, String name, WaitProgress progress) {
        boolean seen = WorkerClusters.isCurrent(workers.get(name), "Ready");
        List<JobSummary> held = workers.jobsOn(name);
        if (seen && held.isEmpty()) {
            return true;
        }
        progress.note(
                seen
                        ? "Waiting for the hub to let go of %s.".formatted(ClusterDrain.describe(held))
                        : WaitProgress.NO_MANAGER);
        return false;
    }

    private void await(Predicate<WaitProgress> isDone) {
        WaitProgress.await(
                invocation,
                timeout.isZero() ? CliLimits.MANAGER_WAIT : timeout,
                isDone,
                reason -> "cluster %s has not left. %s Run leave again, or \"fairlead uncordon %s\" to keep it."
                        .formatted(name, reason, name));
    }

    private List<JobSummary> running() {
        return workers.jobsOn(name).stream()
                .filter(job -> !job.state().hasEnded())
                .toList();
    }
}
