package fairlead.api;

import java.util.List;

/** Labels, annotations and other names that are stored in clusters, and so can never change. */
public final class Names {
    /** The {@code managedBy} of a dispatched job. It is Kueue's value, because several operators accept no other. */
    public static final String MANAGED_BY = "kueue.x-k8s.io/multikueue";

    public static final String KUEUE_PREFIX = "kueue.x-k8s.io/";
    public static final String QUEUE_LABEL = KUEUE_PREFIX + "queue-name";
    public static final String PRIORITY_CLASS_LABEL = KUEUE_PREFIX + "priority-class";
    public static final String MAX_EXECUTION_LABEL = KUEUE_PREFIX + "max-exec-time-seconds";
    public static final String MIN_PARALLELISM_ANNOTATION = KUEUE_PREFIX + "job-min-parallelism";
    public static final String EQUAL_COMPLETIONS_ANNOTATION = KUEUE_PREFIX + "job-completions-equal-parallelism";
    public static final String REQUIRED_TOPOLOGY_ANNOTATION = KUEUE_PREFIX + "podset-required-topology";
    public static final String PREFERRED_TOPOLOGY_ANNOTATION = KUEUE_PREFIX + "podset-preferred-topology";
    public static final String ANY_TOPOLOGY_ANNOTATION = KUEUE_PREFIX + "podset-unconstrained-topology";
    public static final String SLICE_TOPOLOGY_ANNOTATION = KUEUE_PREFIX + "podset-slice-required-topology";
    public static final String SLICE_SIZE_ANNOTATION = KUEUE_PREFIX + "podset-slice-size";
    public static final String SLICE_LAYERS_ANNOTATION = KUEUE_PREFIX + "podset-slice-required-topology-constraints";
    public static final String POD_SET_GROUP_ANNOTATION = KUEUE_PREFIX + "podset-group-name";
    /** A pod's label or annotation. */
    public static final String GROUP_NAME = KUEUE_PREFIX + "pod-group-name";

    public static final String GROUP_WORKLOAD_ANNOTATION = KUEUE_PREFIX + "is-group-workload";
    /** The rank of a pod group's member, unless {@link #GROUP_INDEX_ANNOTATION} names another label for that. */
    public static final String GROUP_INDEX_LABEL = KUEUE_PREFIX + "pod-group-pod-index";

    public static final String GROUP_INDEX_ANNOTATION = GROUP_INDEX_LABEL + "-label";
    public static final String INDEX_OFFSET_ANNOTATION = KUEUE_PREFIX + "pod-index-offset";
    public static final String LOCAL_QUEUE_POD_LABEL = KUEUE_PREFIX + "local-queue-name";
    public static final String CLUSTER_QUEUE_POD_LABEL = KUEUE_PREFIX + "cluster-queue-name";
    public static final String KUEUE_POD_SET_LABEL = KUEUE_PREFIX + "podset";

    public static final String PRIORITY_BOOST_ANNOTATION = KUEUE_PREFIX + "priority-boost";

    /** A job's label or annotation. Once a job has taken that Workload over, the Workload has it as an annotation too. */
    public static final String PREBUILT_WORKLOAD = KUEUE_PREFIX + "prebuilt-workload-name";

    public static final String JOB_UID_LABEL = KUEUE_PREFIX + "job-uid";
    public static final String FINALIZER = KUEUE_PREFIX + "resource-in-use";

    public static final String PREFIX = "fairlead.dev/";

    /** On everything that Fairlead creates on a worker: the identity of the hub that owns it. */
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

    /** On a Workload: the name of its job's kind. */
    public static final String JOB_KIND_ANNOTATION = PREFIX + "job-kind";

    /** On a job that runs on the hub: what was added to its pod templates, so that it can be taken out again. */
    public static final String INJECTED_ANNOTATION = PREFIX + "injected";

    /** On a hub job that Fairlead keeps suspended while its copy runs, to tell that from a suspension by its owner. */
    public static final String HELD_ANNOTATION = PREFIX + "held";

    /** On a hub job: whether its last manifest suspended it, so that reapplying that manifest does not stop it. */
    public static final String MANIFEST_SUSPEND_ANNOTATION = PREFIX + "manifest-suspend";

    /** On a hub job: the admission gates that it was created with. */
    public static final String MANIFEST_GATES_ANNOTATION = PREFIX + "manifest-gates";

    /** On a hub job that divides its work by its size: the pod count of its last partial admission. */
    public static final String ADMITTED_SIZE_ANNOTATION = PREFIX + "admitted-size";

    /** On a custom resource or an AppWrapper's component: its author declares that it creates no pods. */
    public static final String NO_PODS_ANNOTATION = PREFIX + "no-pods";

    /** On a copy: its own kind and name. A child that inherits the annotation does not match it. */
    public static final String COPY_ANNOTATION = PREFIX + "copy";

    /** On a copy: keeps it from being deleted until the hub has stored its result. */
    public static final String RESULT_FINALIZER = PREFIX + "result";

    /** On a job that is held because it has no queue label. Its value says so. */
    public static final String NEEDS_QUEUE_ANNOTATION = PREFIX + "needs-queue";

    /** On a copy: the number of pods that each pod set was admitted with, as a JSON object. */
    public static final String POD_SETS_ANNOTATION = PREFIX + "pod-sets";

    /** On a hub job and its copy: how much of the job's work was done before the current attempt. */
    public static final String CARRIED_OVER_ANNOTATION = PREFIX + "carried-over";

    /** On a copy: it was created suspended, and is resumed once its status holds the progress of earlier attempts. */
    public static final String AWAITS_PROGRESS_ANNOTATION = PREFIX + "awaits-progress";

    /** On a pod: the name of its Workload on the hub. */
    public static final String WORKLOAD_ANNOTATION = PREFIX + "workload";

    /** On a ConfigMap in the manager's namespace: it describes a kind of job. */
    public static final String KIND_LABEL = PREFIX + "job-kind";

    /** On a job or a ClusterQueue: a label selector for the only WorkerClusters to use. */
    public static final String REQUIRED_CLUSTERS_ANNOTATION = PREFIX + "required-clusters";

    /** On a job or a ClusterQueue: a label selector for the WorkerClusters to try first. */
    public static final String PREFERRED_CLUSTERS_ANNOTATION = PREFIX + "preferred-clusters";

    /** On a job or a ClusterQueue: how to choose among clusters that have room. */
    public static final String PLACEMENT_ANNOTATION = PREFIX + "placement";

    /** On a job or a ClusterQueue: how long a job waits before capacity is reserved for it. */
    public static final String HOLD_ROOM_ANNOTATION = PREFIX + "hold-room-after";

    /** On a ClusterQueue: how long its jobs are safe from preemption. */
    public static final String MIN_RUNTIME_ANNOTATION = PREFIX + "min-runtime";

    /** On a job or a ClusterQueue: what becomes of a job whose worker stays out of reach. */
    public static final String ON_WORKER_LOST_ANNOTATION = PREFIX + "on-worker-lost";

    /** On a job or a ClusterQueue: how often a job is restarted for faults of its nodes. */
    public static final String MAX_NODE_RESTARTS_ANNOTATION = PREFIX + "max-node-restarts";

    /** On a hub-local Job: by how much its backoffLimit has been raised for pods that were lost with their nodes. */
    public static final String REFUNDED_RETRIES_ANNOTATION = PREFIX + "refunded-retries";

    /** On a Job's copy whose parallelism is lowered while pods terminate: the parallelism that it gets back. */
    public static final String FULL_PARALLELISM_ANNOTATION = PREFIX + "full-parallelism";

    /** On a copy: the pods that it has lost with their nodes. */
    public static final String LOST_PODS_ANNOTATION = PREFIX + "lost-pods";

    /** On a job or a ClusterQueue: how long a copy that has ended stays on its worker. */
    public static final String KEEP_FINISHED_ANNOTATION = PREFIX + "keep-finished";

    /** On a pod on a worker: the name by which the hub knows that cluster. */
    public static final String CLUSTER_ANNOTATION = PREFIX + "cluster";

    /** On a MultiKueueConfig: a label selector for WorkerClusters to use besides those that it lists. */
    public static final String CLUSTER_SELECTOR_ANNOTATION = PREFIX + "cluster-selector";

    /** On every WorkerCluster: its name, for selectors. */
    public static final String CLUSTER_NAME_LABEL = PREFIX + "name";

    /** On a hub job: the attempt that was started and has not been stopped. Unlike a status, it is in every backup. */
    public static final String LAST_ATTEMPT_ANNOTATION = PREFIX + "last-attempt";

    /** On a hub job: the hub that saw its Workload deactivated. After a restore, the new Workload stays inactive. */
    public static final String DEACTIVATED_ANNOTATION = PREFIX + "deactivated";

    /** For a moment on one of many hub objects: a write by which a new leader learns that its watch has caught up. */
    public static final String TAKEOVER_ANNOTATION = PREFIX + "takeover";

    /** On a copy: the job that it was made from and its admission, from which a restored hub adopts it. */
    public static final String PROVENANCE_ANNOTATION = PREFIX + "provenance";

    /** On a WorkerCluster: the value of the origin label on that worker's copies. */
    public static final String ORIGIN_ANNOTATION = PREFIX + "origin";

    /** On a WorkerCluster: the orphaned copies that an operator wants deleted. */
    public static final String DISCARD_ANNOTATION = PREFIX + "discard";

    /** On a ConfigMap or a Secret on the hub: whether it is sent with the jobs that refer to it. */
    public static final String FOLLOW_JOBS_LABEL = PREFIX + "follow-jobs";

    /** On a copy: the ConfigMaps and Secrets that its pods refer to. */
    public static final String REFERS_TO_ANNOTATION = PREFIX + "refers-to";

    /** On a ConfigMap or a Secret that has followed a job: the version of the hub's object that it shows. */
    public static final String HUB_VERSION_ANNOTATION = PREFIX + "hub-version";

    /** On a hub job and its Workload: the authenticated user who queued the job. */
    public static final String SUBMITTER_ANNOTATION = PREFIX + "submitter";

    /** On a ConfigMap in the manager's namespace: it holds {@code attempts} of the history, or a day's {@code usage}. */
    public static final String LEDGER_LABEL = PREFIX + "ledger";

    /** The field manager of everything that Fairlead writes. */
    public static final String FIELD_MANAGER = "fairlead";

    /** On a WorkerCluster: the SHA-256 of its agent's token, in hex. */
    public static final String TOKEN_HASH_ANNOTATION = PREFIX + "token-sha256";

    /** On a kubeconfig Secret that join made: the manager renews its token, and asks for this lifetime in seconds. */
    public static final String TOKEN_SECONDS_ANNOTATION = PREFIX + "token-seconds";

    public static final String SYSTEM_NAMESPACE = "fairlead-system";

    /** The name of the manager's Deployment, Service and Lease. */
    public static final String MANAGER = "fairlead-manager";

    /** The ConfigMap in the manager's namespace that stores the hub's identity. */
    public static final String IDENTITY_CONFIG_MAP = "fairlead-identity";

    /** On a Secret on the hub: it holds a failed job's last log lines. */
    public static final String LAST_LINES_LABEL = PREFIX + "last-lines";

    /** The Service through which the hub reaches the aggregated API of a manager outside it. */
    public static final String EXTERNAL_SERVICE = "fairlead-manager-external";

    /** The labels that the API server gives a batch Job and its pod template. */
    public static final List<String> GENERATED_JOB_LABELS =
            List.of("controller-uid", "batch.kubernetes.io/controller-uid", "job-name", "batch.kubernetes.io/job-name");

    private Names() {}

    /** The Lease on a worker that an agent must hold before it writes there for this hub. */
    public static String agentLease(String origin) {
        return "fairlead-agent-" + Digests.sha256(origin).substring(0, 10);
    }
}
