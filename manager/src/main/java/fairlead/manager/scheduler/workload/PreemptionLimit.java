package fairlead.manager.scheduler.workload;

/** How a job's own history limits whom it may evict. */
public enum PreemptionLimit {
    NONE,
    /** Jobs that evict for their share and are evicted in turn can go round in a circle, which this ends. */
    NOT_FOR_FAIR_SHARE,
    /** For a while after its last attempts could not start, since its victims would as a rule stop for nothing. */
    NOT_AT_ALL;

    private static final int FORGIVEN = 2;

    public static PreemptionLimit afterBeingPreempted(int times) {
        return times > FORGIVEN ? NOT_FOR_FAIR_SHARE : NONE;
    }
}
