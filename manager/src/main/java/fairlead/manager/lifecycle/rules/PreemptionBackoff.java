package fairlead.manager.lifecycle.rules;

import fairlead.api.kube.Conditions;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.Eviction;
import fairlead.manager.lifecycle.model.Eviction.Reason;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.scheduler.workload.PreemptionLimit;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * Keeps a job that cannot start from preempting others again and again. Only another try can show that the cause is
 * mended, so the job pauses instead of stopping for good, and pauses for longer each time that it has preempted in vain.
 */
record PreemptionBackoff(ReconcileInput input, HubWorkload workload) {
    PreemptionLimit limit() {
        return input.hasPassed(end())
                ? PreemptionLimit.afterBeingPreempted(workload.evictionsFor(Reason.PREEMPTED))
                : PreemptionLimit.NOT_AT_ALL;
    }

    /** When the job may preempt again, after failed starts or after an admission that could not be stored. */
    Instant end() {
        Instant afterFailedWrites = input.writes().preemptionPausedUntil();
        Conditions conditions = workload.conditions();
        // Reserving quota overwrites the reason of Evicted, and the job may then still preempt others for room.
        if (workload.countEvictions(counted -> Reason.of(counted.reason()).isFailedStart())
                        <= Thresholds.FAILED_STARTS_FORGIVEN
                || Stream.of(HubWorkload.EVICTED, HubWorkload.REQUEUED)
                        .map(conditions::reason)
                        .map(Reason::of)
                        .noneMatch(Reason::isFailedStart)) {
            return afterFailedWrites;
        }
        Duration pause = Timeouts.PAUSE_AFTER_VAIN_PREEMPTION.after(
                workload.evictionsWithCause(Eviction.AFTER_PREEMPTING) - Thresholds.FAILED_STARTS_FORGIVEN);
        return Collections.max(
                List.of(afterFailedWrites, conditions.since(HubWorkload.EVICTED).plus(pause)));
    }
}
