package fairlead.cli.fleet;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.cli.Exit;
import fairlead.cli.Failure;
import fairlead.cli.Invocation;
import fairlead.cli.JobSummary;
import fairlead.cli.Poll;
import fairlead.cli.Workers;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Gets a cluster to where the hub counts on it for nothing, so that its registration can go. */
final class Departure {
    /** For what the manager does at once. */
    private static final Duration PROMPTLY = Duration.ofMinutes(1);

    private final Invocation invocation;
    private final Workers workers;
    private final String name;
    private final Duration timeout;
    private final Progress progress;

    Departure(Invocation invocation, String name, Duration timeout) {
        this.invocation = invocation;
        this.workers = new Workers(invocation.hub());
        this.name = name;
        this.timeout = timeout;
        this.progress = new Progress(invocation);
    }

    void refuseIfBusy() {
        List<JobSummary> running = running();
        if (!running.isEmpty()) {
            throw new Failure(("cluster %s still has %s. Add --drain to move them, or --give-up if the cluster is gone"
                            + " and they have stopped.")
                    .formatted(name, Drain.describe(running)));
        }
    }

    void ofIdleCluster() {
        refuseIfBusy();
        // A job may be admitted until the manager has seen the cordon.
        workers.edit(name, Json.object().put("cordon", true));
        invocation.say("workercluster/%s cordoned".formatted(name));
        await(() -> {
            progress.note(Progress.NO_MANAGER);
            return Workers.isCurrent(workers.get(name), "Ready");
        });
        refuseIfBusy();
        if (!workers.jobsOn(name).isEmpty()) {
            afterDrain(Duration.ZERO);
        }
    }

    /** A drain also releases the copies of finished jobs that are being kept. */
    void afterDrain(@Nullable Duration grace) {
        if (!Conditions.of(workers.get(name).path("status")).isTrue("Ready")
                && running().isEmpty()) {
            givingUp();
            return;
        }
        var drain = new Drain(invocation, name);
        drain.start(grace);
        drain.await(timeout);
        awaitRelease();
    }

    void givingUp() {
        workers.edit(name, Json.object().put("givenUp", true));
        invocation.say("workercluster/%s given up".formatted(name));
        awaitRelease();
    }

    private void awaitRelease() {
        await(() -> isReleased(workers, name, progress));
    }

    /** Whether the manager has seen the cluster's spec and has let go of all its jobs. If not, progress says why. */
    static boolean isReleased(Workers workers, String name, Progress progress) {
        boolean seen = Workers.isCurrent(workers.get(name), "Ready");
        List<JobSummary> held = workers.jobsOn(name);
        if (seen && held.isEmpty()) {
            return true;
        }
        progress.note(
                seen ? "Waiting for the hub to let go of %s.".formatted(Drain.describe(held)) : Progress.NO_MANAGER);
        return false;
    }

    private void await(BooleanSupplier condition) {
        if (!Poll.until(timeout.isZero() ? PROMPTLY : timeout, () -> progress.tolerating(condition))) {
            throw new Failure(
                    Exit.TIMED_OUT,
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
