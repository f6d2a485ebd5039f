package fairlead.manager.lifecycle.model;

import fairlead.api.kinds.JobKind;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The object that a Workload stands for. A job can be missing for three reasons, and only one of them is its deletion. */
public sealed interface WorkloadSource {

    record LiveJob(HubJob job) implements WorkloadSource {}

    /** The job has a deletion timestamp. */
    record DeletingJob(HubJob job) implements WorkloadSource {}

    /** The watch of the job's kind proves that the job has gone, or is no longer queued by itself. */
    record DeletedJob() implements WorkloadSource {}

    /** The job's kind cannot be watched, so the job may or may not exist. */
    record UnwatchedJob() implements WorkloadSource {}

    /** Another controller created the Workload, and no queued job has its name. */
    record NoJob() implements WorkloadSource {}

    static WorkloadSource of(@Nullable HubJob job, @Nullable HubWorkload workload, Set<String> watchedKinds) {
        if (job != null) {
            return job.meta().deleting() ? new DeletingJob(job) : new LiveJob(job);
        }
        if (workload == null || !workload.isOurs()) {
            return new NoJob();
        }
        return watchedKinds.contains(workload.kind()) ? new DeletedJob() : new UnwatchedJob();
    }

    default Optional<HubJob> liveJob() {
        return this instanceof LiveJob live ? Optional.of(live.job()) : Optional.empty();
    }

    /** The job, also while it is being deleted. */
    default Optional<HubJob> visibleJob() {
        return this instanceof DeletingJob deleting ? Optional.of(deleting.job()) : liveJob();
    }

    default boolean isDeleted() {
        return this instanceof DeletingJob || this instanceof DeletedJob;
    }

    default Optional<JobKind.Outcome> outcome() {
        return visibleJob().flatMap(HubJob::outcome);
    }
}
