package fairlead.manager.scheduler.workload;

import fairlead.manager.limits.Thresholds;

/** How a job's own history limits whom it may evict. */
public enum PreemptionLimit {
    NONE,
    /** Jobs that evict for their share and are evicted in turn can go round in a circle. This ends the circle. */
    NOT_FOR_FAIR_SHARE,
    /** Applies for a while after the job's last attempts could not start, since its victims would likely stop for nothing. */
    NOT_AT_ALL;

    public static PreemptionLimit afterBeingPreempted(int times) {
        return times > Thresholds.PREEMPTIONS_FORGIVEN ? NOT_FOR_FAIR_SHARE : NONE;
    }
}
