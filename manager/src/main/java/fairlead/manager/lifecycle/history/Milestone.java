package fairlead.manager.lifecycle.history;

import fairlead.api.Problem;
import java.time.Duration;
import java.util.Optional;

/** Something that has happened to a workload. {@code waited} counts from when it was created, or last requeued. */
public sealed interface Milestone {
    WorkloadLabels subject();

    record Created(WorkloadLabels subject, Duration afterItsJob) implements Milestone {}

    record QuotaReserved(WorkloadLabels subject, Duration waited, boolean awaitsChecks) implements Milestone {}

    record Admitted(WorkloadLabels subject, Duration waited, Optional<Duration> onChecks) implements Milestone {}

    /** Its worker has reported the copy. */
    record Dispatched(WorkloadLabels subject, Duration afterAdmission) implements Milestone {}

    record Ready(WorkloadLabels subject, Duration waited, Duration afterAdmission) implements Milestone {}

    /** The scheduler has chosen it to make way. Its eviction follows, unless it ends first. */
    record Preempted(WorkloadLabels subject, String reason, String forQueue) implements Milestone {}

    /** {@code reason} and {@code cause} are the two parts in which Kueue counts {@code why}. */
    record Evicted(
            WorkloadLabels subject,
            Problem why,
            String reason,
            String cause,
            boolean isFirst,
            Optional<Duration> afterReady)
            implements Milestone {}

    /** The evicted attempt has stopped, and its quota is free. */
    record Requeued(WorkloadLabels subject, String reason, Duration afterEviction) implements Milestone {}

    record Finished(WorkloadLabels subject, boolean succeeded, String message) implements Milestone {}

    /** It was deleted before it had finished. */
    record Deleted(WorkloadLabels subject) implements Milestone {}
}
