package fairlead.manager.lifecycle;

import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.manager.queues.Priority;
import fairlead.manager.queues.Resolved;
import fairlead.manager.scheduler.Claim;
import fairlead.manager.scheduler.Placement;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The steps of a workload that has no admission. */
final class Queued {
    /** A job that is admitted within this time costs no write that says it waited. */
    private static final Duration FIRST_WORD = Duration.ofSeconds(1);
    /** The figures in a reason change with every pod that comes or goes. */
    private static final Duration NEW_FIGURES = Duration.ofSeconds(5);

    private Queued() {}

    static Step next(Situation situation, HubJob job, HubWorkload workload) {
        if (!job.isSuspended()) {
            Problem why = new Problem("NotAdmitted", job + " was running without admission, and has been suspended.");
            return JobWrites.suspend(job).telling(new Notice(job, true, why));
        }
        if (!isUpToDate(situation, job, workload)) {
            return WorkloadWrites.update(workload, job, priority(situation, job));
        }
        // Without managedBy the status belongs to the hub's own controller.
        Optional<Step.Write> idle = isManaged(job) ? JobWrites.idle(job, situation.now()) : Optional.empty();
        return idle.map(write -> write.after(FIRST_WORD))
                .or(() -> reason(situation, job, workload).flatMap(why -> explain(situation, job, workload, why)))
                .<Step>map(write -> write)
                .orElse(Step.REST);
    }

    static Claim claim(Situation situation, HubJob job, HubWorkload workload) {
        Optional<String> queue = route(situation, job, workload).found();
        if (queue.isEmpty() || !job.isSuspended() || !isUpToDate(situation, job, workload)) {
            return new Claim.None();
        }
        return new Claim.Waiting(
                Objects.requireNonNullElse(workload.spec().priority(), 0),
                job.meta().created(),
                situation.arrival(),
                new Claim.Need(queue.get(), job.kind().name(), job.podSets(), situation.avoided()));
    }

    /** While its class is missing a job has the default priority, and waits for the class. */
    static Priority priority(Situation situation, HubJob job) {
        return job.priority(situation.catalog()).found().orElse(Priority.DEFAULT);
    }

    static Optional<Step.Write> explain(Situation situation, @Nullable HubJob job, HubWorkload workload, Problem why) {
        Problem stored = workload.conditions().why(HubWorkload.QUOTA_RESERVED);
        if (stored.equals(why)) {
            return Optional.empty();
        }
        Step.Write write = WorkloadWrites.waiting(workload, why, situation.now());
        return Optional.of(
                stored.reason().equals(why.reason())
                        ? write.after(NEW_FIGURES)
                        : write.after(FIRST_WORD).telling(job == null ? null : new Notice(job, false, why)));
    }

    private static Optional<Problem> reason(Situation situation, HubJob job, HubWorkload workload) {
        return route(situation, job, workload)
                .fault()
                .or(() -> situation.placement() instanceof Placement.Wait wait
                        ? Optional.of(wait.why())
                        : Optional.empty());
    }

    /** The ClusterQueue to wait in, or what keeps the job out of it. */
    private static Resolved<String> route(Situation situation, HubJob job, HubWorkload workload) {
        if (!isManaged(job)) {
            return Resolved.broken(
                    "Misconfigured",
                    job + " was created without Fairlead's webhook, and managedBy cannot be added. Create it again.");
        }
        return Evictions.hold(job, workload)
                .<Resolved<String>>map(Resolved.Broken::new)
                .orElseGet(() -> situation
                        .catalog()
                        .route(job.localQueue())
                        .then(queue -> job.priority(situation.catalog()).then(known -> new Resolved.Found<>(queue))));
    }

    private static boolean isUpToDate(Situation situation, HubJob job, HubWorkload workload) {
        return workload.describes(job)
                && workload.hasFinalizer()
                && Objects.equals(
                        workload.spec().priorityClassRef(),
                        priority(situation, job).source());
    }

    private static boolean isManaged(HubJob job) {
        return job.kind().managedBy(job.object()).equals(Names.MANAGED_BY);
    }
}
