package fairlead.manager.lifecycle.rules;

import fairlead.api.Backoff;
import fairlead.api.kube.Conditions;
import fairlead.api.kueue.workload.WorkloadStatus;
import fairlead.manager.lifecycle.FailingWrites;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.scheduler.workload.PreemptionLimit;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps a job that cannot start from evicting others over and over. Only another try can show that its cause is mended,
 * so it pauses, and for longer each time that it has evicted others in vain.
 */
public final class PreemptionBackoff {
    /** The underlying cause with which a failed start is counted if other jobs were evicted for it. */
    private static final String AFTER_PREEMPTING = "AfterPreempting";

    private static final Set<String> FAILED_STARTS = Set.of(
            Evictions.REJECTED,
            Evictions.UNSCHEDULABLE,
            Evictions.LACKING,
            Evictions.NO_NEW_NODES,
            Evictions.COPY_LOST,
            FailingWrites.REASON);
    private static final int FORGIVEN = 2;
    private static final Backoff PAUSE = new Backoff(Duration.ofSeconds(30), Duration.ofHours(1));

    private PreemptionBackoff() {}

    public static PreemptionLimit on(HubWorkload workload, Instant now) {
        return pauseEnd(workload).filter(now::isBefore).isPresent()
                ? PreemptionLimit.NOT_AT_ALL
                : PreemptionLimit.afterBeingPreempted(workload.evictionsFor(HubWorkload.PREEMPTED));
    }

    /** When the job may evict others again, if its last attempt was one of several that could not start. */
    public static Optional<Instant> pauseEnd(HubWorkload workload) {
        int failed = 0;
        int inVain = 0;
        for (WorkloadStatus.Eviction eviction : workload.evictions()) {
            if (FAILED_STARTS.contains(eviction.reason())) {
                failed += eviction.count();
                inVain += AFTER_PREEMPTING.equals(eviction.underlyingCause()) ? eviction.count() : 0;
            }
        }
        Conditions conditions = workload.conditions();
        // A reservation of quota overwrites the reason of Evicted, and the job may then still evict others for room.
        return failed > FORGIVEN
                        && (FAILED_STARTS.contains(conditions.reason(HubWorkload.EVICTED))
                                || FAILED_STARTS.contains(conditions.reason(HubWorkload.REQUEUED)))
                ? Optional.of(conditions.since(HubWorkload.EVICTED).plus(PAUSE.after(inVain - FORGIVEN)))
                : Optional.empty();
    }

    /** The underlying cause with which the end of the current attempt is counted. */
    public static String causeOf(String eviction, HubWorkload workload) {
        return FAILED_STARTS.contains(eviction) && workload.conditions().isTrue(HubWorkload.PREEMPTED_OTHERS)
                ? AFTER_PREEMPTING
                : Evictions.causeIn(eviction);
    }
}
