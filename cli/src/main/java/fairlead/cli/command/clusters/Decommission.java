package fairlead.cli.command.clusters;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.ExitCode;
import fairlead.cli.client.JobSummary;
import fairlead.cli.client.Poll;
import fairlead.cli.client.WorkerClusters;
import fairlead.cli.command.Invocation;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Gets a cluster to where the hub counts on it for nothing, so that its registration can go. */
public final class Decommission {
    /** For what the manager does at once. */
    private static final Duration PROMPTLY = Duration.ofMinutes(1);

    private final Invocation invocation;
    private final WorkerClusters workers;
    private final String name;
    private final Duration timeout;
    private final WaitProgress progress;

    public Decommission(Invocation invocation, String name, Duration timeout) {
        this.invocation = invocation;
        this.workers = new WorkerClusters(invocation.hub());
        this.name = name;
        this.timeout = timeout;
        this.progress = new WaitProgress(invocation);
    }

    public void refuseIfBusy() {
        List<JobSummary> running = running();
        if (!running.isEmpty()) {
            throw new CommandException(
                    ("cluster %s still has %s. Add --drain to move them, or --give-up if the cluster is gone"
                                    + " and they have stopped.")
                            .formatted(name, ClusterDrain.describe(running)));
        }
    }

    public void ofIdleCluster() {
        refuseIfBusy();
        // A job may be admitted until the manager has seen the cordon.
        workers.edit(name, Json.object().put("cordon", true));
        invocation.say("workercluster/%s cordoned".formatted(name));
        await(() -> {
            progress.note(WaitProgress.NO_MANAGER);
            return WorkerClusters.isCurrent(workers.get(name), "Ready");
        });
        refuseIfBusy();
        if (!workers.jobsOn(name).isEmpty()) {
            afterDrain(Duration.ZERO);
        }
    }

    /** A drain also releases the copies of finished jobs that are being kept. */
    public void afterDrain(@Nullable Duration grace) {
        if (!Conditions.of(workers.get(name).path("status")).isTrue("Ready")
                && running().isEmpty()) {
            givingUp();
            return;
        }
        var drain = new ClusterDrain(invocation, name);
        drain.start(grace);
        drain.await(timeout);
        awaitRelease();
    }

    public void givingUp() {
        workers.edit(name, Json.object().put("givenUp", true));
        invocation.say("workercluster/%s given up".formatted(name));
        awaitRelease();
    }

    private void awaitRelease() {
        await(() -> isReleased(workers, name, progress));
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

    private void await(BooleanSupplier condition) {
        if (!Poll.until(timeout.isZero() ? PROMPTLY : timeout, () -> progress.tolerating(condition))) {
            throw new CommandException(
                    ExitCode.TIMED_OUT,
                    "cluster %s has not left. %s Run leave again, or \"fairlead uncordon %s\" to keep it."
                            .formatted(name, progress.last(), name));
        }
    }

    private List<JobSummary> running() {
        return workers.jobsOn(name).stream()
                .filter(job -> !job.state().hasEnded())
                .toList();
    }
}
