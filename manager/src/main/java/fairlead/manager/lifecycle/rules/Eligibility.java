package fairlead.manager.lifecycle.rules;

import fairlead.api.InvalidInputException;
import fairlead.api.Problem;
import fairlead.api.nodes.PodSet;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.Resolved;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.workload.Avoidance;
import fairlead.manager.scheduler.workload.Claim;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Whether a job may wait in its queue, and what it then asks of the scheduler. */
public record Eligibility(ReconcileInput input, HubJob job, HubWorkload workload) {

    /** What a pending job asks for, or what keeps it out of the queue. */
    public Resolved<Claim.Requirements> requirements() {
        String text = "%s The job is queued again at %s.";
        return queue().flatMap(queue -> workload.requeueAt()
                .map(time -> Resolved.<Claim.Requirements>broken(
                        "BackingOff", text.formatted(workload.conditions().message(HubWorkload.EVICTED), time)))
                .orElseGet(() -> requirements(queue, job.remaining(workload.podSets()))));
    }

    /** What the job asks for these pod sets. Its own placement annotations override its queue's. */
    public Resolved<Claim.Requirements> requirements(ClusterQueueInfo queue, List<PodSet> pods) {
        Map<String, Avoidance> avoided = input.observations().avoidedClusters(input.now());
        input.failingClusters().forEach((cluster, why) -> avoided.putIfAbsent(cluster, new Avoidance(why, false)));
        try {
            return new Resolved.Found<>(new Claim.Requirements(
                    queue.name(),
                    job.kind().name(),
                    job.meta().key().namespace(),
                    job.toPlace(pods),
                    job.minCountBelow(pods),
                    !job.kind().progress(job.object()).isEmpty(),
                    queue.placement().forJob(job.meta().annotations()),
                    new PreemptionBackoff(input, workload).limit(),
                    avoided));
        } catch (InvalidInputException malformed) {
            return Resolved.broken("Misconfigured", "%s cannot be queued. %s".formatted(job, malformed.getMessage()));
        }
    }

    public Claim.Pending pendingWith(Claim.Requirements requirements) {
        Instant since = Collections.max(
                List.of(workload.meta().created(), workload.conditions().since(HubWorkload.ADMITTED)));
        return new Claim.Pending(input.rankOf(workload), since, requirements);
    }

    /** The job's ClusterQueue, or the first thing that keeps the job out of it. */
    public Resolved<ClusterQueueInfo> queue() {
        QueueCatalog catalog = input.catalog();
        return Optional.ofNullable(job.unreadable())
                .or(() -> Evictions.ownersHold(job, workload))
                .or(() -> job.obstacle(catalog))
                .or(() -> new Adoption(input, job, workload).hold())
                .<Resolved<String>>map(Resolved.Broken::new)
                .orElseGet(() -> catalog.route(job.localQueue()))
                .flatMap(catalog::clusterQueue)
                .flatMap(queue -> mismatch(queue)
                        .or(() -> job.priority(catalog).fault())
                        .<Resolved<ClusterQueueInfo>>map(Resolved.Broken::new)
                        .orElse(new Resolved.Found<>(queue)));
    }

    /** The times at which a backoff, a pause or the avoidance of a cluster ends. */
    public Stream<Instant> alarms() {
        return Stream.of(
                        workload.requeueAt().stream(),
                        Stream.of(input.writes().admissionPausedUntil(), new PreemptionBackoff(input, workload).end()),
                        input.observations().alarms(),
                        new Adoption(input, job, workload).alarm().stream())
                .flatMap(times -> times);
    }

    /** Whether the hub's own controller may run a job is fixed when the job is created, and must suit its queue. */
    private Optional<Problem> mismatch(ClusterQueueInfo queue) {
        String cause;
        if (!queue.isHubLocal()) {
            if (job.isManaged() || !job.kind().hasManagedBy()) {
                return Evictions.unstoppableHubController(job);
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
}
