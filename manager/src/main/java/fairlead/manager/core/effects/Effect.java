package fairlead.manager.core.effects;

import fairlead.api.Text;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.Message;
import fairlead.manager.scheduler.SchedulingCycle;
import fairlead.manager.scheduler.workload.Placement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Something that the core wants done. */
public sealed interface Effect {
    /**
     * A request to the hub, to be answered with {@link Event.Replied}.
     *
     * @param workload whose step this is, if anyone's
     * @param objectBytes the size of the object, which is what a write costs the hub, however small the patch
     */
    record Write(Request request, @Nullable ObjectKey workload, Urgency urgency, int objectBytes) implements Effect {
        /** A write that is no workload's step. */
        public Write(Request request, @Nullable ObjectKey workload) {
            this(request, workload, request.type().equals(ResourceType.EVENT) ? Urgency.TIDYING : Urgency.QUOTA, 0);
        }
    }

    /** Which of a namespace's writes go first, from the most urgent on. */
    enum Urgency {
        /** Quota is held, so the write starts, stops or ends a job, or tells how it runs. */
        QUOTA(0),
        /** A job is to get its Workload. */
        ARRIVAL(1),
        /** A Workload waits, and the write mostly says why. */
        WAITING(2),
        /** An event, or a write for a job that has finished or is being deleted. */
        TIDYING(3);

        public final int lane;

        Urgency(int lane) {
            this.lane = lane;
        }
    }

    /** A message for an agent. After a Goodbye the session is closed. */
    record Send(long session, Message message) implements Effect {}

    /** Read an object from the hub, and answer the agent's fetch with it. The content passes the core by. */
    record Fetch(long session, Message.Fetch fetch) implements Effect {}

    /** Start or stop the watch of the hub's own nodes and of all its pods. */
    record WatchHubNodes(boolean isWanted) implements Effect {}

    /** A decision, in one line for the log, and in fields for a program that reads it. */
    record Log(String line, Map<String, Object> fields) implements Effect {
        public Log {
            line = Text.oneLine(line);
        }

        public Log(String line) {
            this(line, Map.of());
        }

        public static Log ofCluster(String cluster, String text) {
            return new Log("Cluster %s: %s".formatted(cluster, text), Map.of("cluster", cluster));
        }
    }

    /** For the metrics: something has happened to a workload. {@code waited} counts from when it was created, or last requeued. */
    sealed interface Milestone extends Effect {
        WorkloadLabels labels();

        record Created(WorkloadLabels labels, Duration afterItsJob) implements Milestone {}

        record QuotaReserved(WorkloadLabels labels, Duration waited) implements Milestone {}

        /** {@code cohorts} are all those above its ClusterQueue. */
        record Admitted(WorkloadLabels labels, Duration waited, Optional<Duration> onChecks, List<String> cohorts)
                implements Milestone {}

        /** The worker has reported the copy. */
        record Dispatched(WorkloadLabels labels, Duration afterAdmission) implements Milestone {}

        record Ready(WorkloadLabels labels, Duration waited, Duration afterAdmission) implements Milestone {}

        /** The scheduler has chosen the workload as a victim. The eviction follows, unless the job ends first. */
        record Preempted(WorkloadLabels labels, String reason, String forQueue) implements Milestone {}

        /** {@code reason} and {@code cause} are the two parts in which Kueue counts an eviction. */
        record Evicted(
                WorkloadLabels labels, String reason, String cause, boolean isFirst, Optional<Duration> afterReady)
                implements Milestone {}

        /** The evicted attempt has stopped, and its quota is free. */
        record Requeued(WorkloadLabels labels, String reason, Duration afterEviction) implements Milestone {}

        record Finished(WorkloadLabels labels, boolean succeeded) implements Milestone {}
    }

    /** The answer to {@code Event.ReviewsWanted}: what the workers have to say is in the snapshot. */
    record Reviewed(long ticket) implements Effect {}

    /** A computation that may take long, to be run off the core's thread and answered with {@code Event.Computed}. */
    record Compute(Supplier<Computation> task) implements Effect {}

    /** The result of a {@link Compute}. It is computed from a snapshot, which may be outdated when it arrives. */
    sealed interface Computation {
        record Cycle(SchedulingCycle.Result result) implements Computation {}

        /** Why these workloads wait, or the reviews that are needed to tell. */
        record Reasons(Map<ObjectKey, Placement> byWorkload) implements Computation {}
    }

    /** For the metrics: a scheduling cycle that took this long has had answers to give. */
    record Scheduled(boolean admitted, Duration took) implements Effect {}
}
