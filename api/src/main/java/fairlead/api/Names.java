package fairlead.api;

/** Labels, annotations and other names that are stored in clusters, and so can never change. */
public final class Names {
    /** Kueue's value, because it is the only foreign one that several operators accept. */
    public static final String MANAGED_BY = "kueue.x-k8s.io/multikueue";

    public static final String KUEUE_PREFIX = "kueue.x-k8s.io/";
    public static final String QUEUE_LABEL = KUEUE_PREFIX + "queue-name";
    public static final String PRIORITY_CLASS_LABEL = KUEUE_PREFIX + "priority-class";
    public static final String JOB_UID_LABEL = KUEUE_PREFIX + "job-uid";
    public static final String FINALIZER = KUEUE_PREFIX + "resource-in-use";

    public static final String PREFIX = "fairlead.dev/";

    /** On everything Fairlead creates on a worker: the hub that it belongs to. */
    public static final String ORIGIN_LABEL = KUEUE_PREFIX + "multikueue-origin";

    public static final String WORKLOAD_UID_LABEL = PREFIX + "workload-uid";
    public static final String ATTEMPT_LABEL = PREFIX + "attempt";
    public static final String POD_SET_LABEL = PREFIX + "pod-set";

    /**
     * On a hub job: the attempt for which Fairlead resumed it. Fairlead removes it in the write that suspends
     * the job, so a suspended job that still has it was suspended by its owner.
     */
    public static final String STARTED_ANNOTATION = PREFIX + "started";

    /** On a Workload: a digest of the job it was made from. It also marks the Workload as Fairlead's. */
    public static final String JOB_DIGEST_ANNOTATION = PREFIX + "job-digest";

    /** On a WorkerCluster: the SHA-256 of its agent's token, in hex. */
    public static final String TOKEN_HASH_ANNOTATION = PREFIX + "token-sha256";

    public static final String SYSTEM_NAMESPACE = "fairlead-system";

    private Names() {}
}
