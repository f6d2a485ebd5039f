package fairlead.manager.scheduler;

/** How a job's own history limits whom it may evict. */
public enum Restraint {
    NONE,
    /** Jobs that evict for their share and are evicted in turn can go round in a circle, which this ends. */
    NOT_FOR_ITS_SHARE,
    /** Its last attempts could not start, so its victims would as a rule stop for nothing. */
    NOT_AT_ALL;

    private static final int FORGIVEN = 2;

    public static Restraint after(int preemptions, int failedStarts) {
        return failedStarts > FORGIVEN ? NOT_AT_ALL : preemptions > FORGIVEN ? NOT_FOR_ITS_SHARE : NONE;
    }
}
