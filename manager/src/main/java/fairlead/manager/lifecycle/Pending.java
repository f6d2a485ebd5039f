package fairlead.manager.lifecycle;

import fairlead.api.Problem;
import fairlead.api.kinds.copy.PodSetInjection;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.rules.Adoption;
import fairlead.manager.lifecycle.rules.Evictions;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.lifecycle.step.JobWrites;
import fairlead.manager.lifecycle.step.StatusPatch;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.lifecycle.step.WorkloadWrites;
import fairlead.manager.queues.Priority;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.Resolved;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.Placement;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The steps of a workload that has no admission. */
final class Pending {
    /** A job that is admitted within this time costs no write that says it waited. */
    private static final Duration FIRST_WORD = Duration.ofSeconds(1);
    /** The figures in a reason change with every pod that comes or goes. */
    private static final Duration NEW_FIGURES = Duration.ofSeconds(5);

    private Pending() {}

    static Step next(ReconcileInput situation, HubJob job, HubWorkload workload) {
        if (!job.isAtRest()) {
            return stopUnadmitted(job);
        }
        if (job.isInjected() && job.unreadable() == null) {
            return JobWrites.edit(job, PodSetInjection.restore(job.kind(), job.object()));
        }
        if (!isUpToDate(situation, job, workload)) {
            return WorkloadWrites.update(workload, job, situation.catalog());
        }
        Optional<Step.Write> note = JobWrites.noteActivity(
                job, workload.isActive(), situation.earlier().hub());
        if (note.isPresent()) {
            return note.get();
        }
        Instant backoffEnd = workload.backoffEnd();
        if (backoffEnd.isAfter(Instant.EPOCH) && !situation.now().isBefore(backoffEnd) && workload.isActive()) {
            return new StatusPatch(workload, situation.now()).requeued();
        }
        boolean statusIsOurs = (job.isManaged() || job.kind().staysSuspendedOnHub())
                && job.hubController().isEmpty();
        Optional<Step.Write> idle =
                JobWrites.idle(job, situation.now()).filter(write -> statusIsOurs && situation.isWorthwhile(write));
        return idle.map(write -> write.after(FIRST_WORD))
                .or(() -> reason(situation, job, workload).flatMap(why -> explain(situation, job, workload, why)))
                .<Step>map(write -> write)
                .orElse(Step.REST);
    }

    static Step stopUnadmitted(HubJob job) {
        Problem why = new Problem("NotAdmitted", job + " was running without admission, and has been suspended.");
        return JobWrites.suspendUnadmitted(job).telling(job.isStill() ? null : new JobEvent(job, true, why));
    }

    static Claim claim(ReconcileInput situation, HubJob job, HubWorkload workload) {
        if (!job.isAtRest() || job.isInjected() || !isUpToDate(situation, job, workload)) {
            return new Claim.None();
        }
        return need(situation, job, workload)
                .found()
                .<Claim>map(need -> situation.waitingWith(workload, need))
                .orElse(new Claim.None());
    }

    static Optional<Step.Write> explain(
            ReconcileInput situation, @Nullable HubJob job, HubWorkload workload, Problem why) {
        Problem stored = workload.conditions().why(HubWorkload.QUOTA_RESERVED);
        if (stored.equals(why)) {
            return Optional.empty();
        }
        Step.Write write = new StatusPatch(workload, situation.now()).waiting(why);
        return Optional.of(
                stored.reason().equals(why.reason())
                        ? write.after(NEW_FIGURES)
                        : write.after(FIRST_WORD).telling(job == null ? null : new JobEvent(job, false, why)));
    }

    private static Optional<Problem> reason(ReconcileInput situation, HubJob job, HubWorkload workload) {
        return need(situation, job, workload)
                .fault()
                .or(() -> situation.placement() instanceof Placement.Wait wait
                        ? Optional.of(wait.why())
                        : Optional.empty());
    }

    /** What the job asks of the scheduler, or what keeps it out of the queue. */
    static Resolved<Claim.Requirements> need(ReconcileInput situation, HubJob job, HubWorkload workload) {
        return queue(situation, job, workload)
                .flatMap(queue -> workload.backoffEnd().isAfter(Instant.EPOCH)
                        ? Resolved.broken(
                                "BackingOff",
                                "%s The job is queued again at %s."
                                        .formatted(
                                                workload.conditions().message(HubWorkload.EVICTED),
                                                workload.backoffEnd()))
                        : job.need(queue, workload, job.leftOf(workload.podSets()), situation));
    }

    static Resolved<ClusterQueueInfo> queue(ReconcileInput situation, HubJob job, HubWorkload workload) {
        QueueCatalog catalog = situation.catalog();
        return Optional.ofNullable(job.unreadable())
                .or(() -> Evictions.hold(job, workload))
                .or(() -> job.obstacle(catalog))
                .or(() -> new Adoption(situation, job, workload).hold())
                .<Resolved<String>>map(Resolved.Broken::new)
                .orElseGet(() -> catalog.route(job.localQueue()))
                .flatMap(catalog::clusterQueue)
                .flatMap(queue -> mismatch(job, queue)
                        .<Resolved<Priority>>map(Resolved.Broken::new)
                        .orElseGet(() -> job.priority(catalog))
                        .flatMap(priority -> new Resolved.Found<>(queue)));
    }

    /** Whether the hub's own controller may run a job is settled when the job is created, and must suit its queue. */
    private static Optional<Problem> mismatch(HubJob job, ClusterQueueInfo queue) {
        String cause;
        if (!queue.isHubLocal()) {
            if (job.isManaged() || !job.kind().hasManagedBy()) {
                return Evictions.rival(job);
            }
            cause =
                    "has no managedBy, which ClusterQueue %s needs to dispatch it and which cannot be added. Create it again.";
        } else if (!job.kind().canSuspend()) {
            cause =
                    "cannot be suspended, so it cannot wait in ClusterQueue %s, which runs jobs on the hub. Use a queue that dispatches.";
        } else if (job.isManaged()) {
            cause =
                    "has managedBy, which cannot be removed, but ClusterQueue %s runs jobs on the hub. Create it again without.";
        } else if (job.requiredPlacement().isPresent()) {
            cause = "has " + job.requiredPlacement().get()
                    + ", which cannot be met in ClusterQueue %s, since that runs jobs on the hub. Use a queue that dispatches.";
        } else {
            return Optional.empty();
        }
        return Optional.of(new Problem("Misconfigured", job + " " + cause.formatted(queue.name())));
    }

    private static boolean isUpToDate(ReconcileInput situation, HubJob job, HubWorkload workload) {
        return workload.describes(job)
                && workload.hasFinalizer()
                && workload.defaults().equals(job.podDefaults(situation.catalog()))
                && Objects.equals(
                        workload.spec().priorityClassRef(),
                        job.priorityOrDefault(situation.catalog()).source());
    }
}
