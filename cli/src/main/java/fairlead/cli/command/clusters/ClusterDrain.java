package fairlead.cli.command.clusters;

import fairlead.api.Json;
import fairlead.api.Text;
import fairlead.api.kube.Conditions;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.ExitCode;
import fairlead.cli.client.JobSummary;
import fairlead.cli.client.Poll;
import fairlead.cli.client.WorkerClusters;
import fairlead.cli.command.Invocation;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Empties one cluster. The manager does the work, so it goes on when this program ends. */
public final class ClusterDrain {
    public static final String GRACE_HELP =
            "How long its jobs may go on before they are moved, and start over. Default: 0s, or what is left of a drain under way.";

    private final Invocation invocation;
    private final WorkerClusters workers;
    private final String name;
    private final WaitProgress progress;

    ClusterDrain(Invocation invocation, String name) {
        this.invocation = invocation;
        this.workers = new WorkerClusters(invocation.hub());
        this.name = name;
        this.progress = new WaitProgress(invocation);
    }

    /** Without a grace period, a deadline that is set stays: looking at a drain's progress must not evict anything. */
    void start(@Nullable Duration grace) {
        String deadline = Json.text(workers.get(name).at("/spec/drainDeadline"));
        if (grace != null || deadline.isEmpty()) {
            deadline = Conditions.timestamp(invocation.clock().instant().plus(grace == null ? Duration.ZERO : grace));
            workers.edit(name, Json.object().put("drainDeadline", deadline));
        }
        invocation.say("workercluster/%s draining: it gets no new jobs, and those still there at %s are moved"
                .formatted(name, deadline));
    }

    void await(Duration timeout) {
        if (!Poll.until(timeout, () -> progress.tolerating(this::isDrained))) {
            throw new CommandException(
                    ExitCode.TIMED_OUT,
                    "cluster %s is not drained yet. %s The drain goes on; \"fairlead uncordon %s\" ends it."
                            .formatted(name, progress.last(), name));
        }
        invocation.say("workercluster/%s drained".formatted(name));
    }

    private boolean isDrained() {
        JsonNode cluster = workers.get(name);
        Conditions conditions = Conditions.of(cluster.path("status"));
        if (!cluster.path("spec").hasNonNull("drainDeadline")) {
            throw new CommandException(
                    "the drain of cluster %s was ended by someone else. Run the command again to start anew."
                            .formatted(name));
        }
        if (!WorkerClusters.isCurrent(cluster, "Drained")) {
            progress.note(WaitProgress.NO_MANAGER);
            return false;
        }
        if (conditions.isTrue("Drained")) {
            return true;
        }
        // The jobs are listed only when the count in the condition has moved.
        progress.report(conditions.message("Drained") + conditions.isTrue("Ready"), () -> remaining(conditions));
        return false;
    }

    private String remaining(Conditions conditions) {
        List<JobSummary> jobs = workers.jobsOn(name);
        String left = jobs.isEmpty() ? conditions.message("Drained") : "Waiting for " + describe(jobs) + ".";
        return conditions.isTrue("Ready")
                ? left
                : left
                        + " The cluster is out of reach; if it is gone for good, run \"fairlead give-up %s\"."
                                .formatted(name);
    }

    static String describe(List<JobSummary> jobs) {
        return "%d %s (%s)"
                .formatted(
                        jobs.size(),
                        jobs.size() == 1 ? "job" : "jobs",
                        Text.few(jobs.stream().map(JobSummary::fullName).toList(), ", "));
    }
}
