package fairlead.manager.lifecycle.history;

import fairlead.api.Problem;
import java.time.Duration;
import java.util.Optional;

/** Something that has happened to a workload. {@code waited} counts from when it was created, or last requeued. */
public sealed interface Milestone {
    WorkloadLabels labels();

    record Created(WorkloadLabels labels, Duration afterItsJob) implements Milestone {}

    record QuotaReserved(WorkloadLabels labels, Duration waited, boolean awaitsChecks) implements Milestone {}

    record Admitted(WorkloadLabels labels, Duration waited, Optional<Duration> onChecks) implements Milestone {}

    /** The worker has reported the copy. */
    record Dispatched(WorkloadLabels labels, Duration afterAdmission) implements Milestone {}

    record Ready(WorkloadLabels labels, Duration waited, Duration afterAdmission) implements Milestone {}

    /** The scheduler has chosen the workload as a victim. The eviction follows, unless the job ends first. */
    record Preempted(WorkloadLabels labels, String reason, String forQueue) implements Milestone {}

    /** {@code reason} and {@code cause} are the two parts in which Kueue counts {@code why}. */
    record Evicted(
            WorkloadLabels labels,
            Problem why,
            String reason,
            String cause,
            boolean isFirst,
            Optional<Duration> afterReady)
            implements Milestone {}

    /** The evicted attempt has stopped, and its quota is free. */
    record Requeued(WorkloadLabels labels, String reason, Duration afterEviction) implements Milestone {}

    record Finished(WorkloadLabels labels, boolean succeeded, String message) implements Milestone {}

    /** The Workload was deleted before it had finished. */
    record Deleted(WorkloadLabels labels) implements Milestone {}
}
