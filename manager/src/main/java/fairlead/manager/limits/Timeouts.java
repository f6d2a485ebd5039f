package fairlead.manager.limits;

import fairlead.api.Backoff;
import java.time.Duration;

/** Every timeout and interval of the manager, each with its reason. */
public final class Timeouts {
    // The manager's own work

    /** A shorter Lease leaves no time to renew it. */
    public static final Duration SHORTEST_LEASE = Duration.ofSeconds(3);

    /** How soon the leader notices a finished list, a failed watch or trouble with its Lease. */
    public static final Duration LEADER_TICK = Duration.ofMillis(200);

    /** The core acts on a deadline at most this late, even if no event arrives. */
    public static final Duration CORE_TICK = Duration.ofMillis(500);

    /** An idle core looks at the clock several times in a tick, so that ticks come on time. */
    public static final Duration CORE_IDLE_POLL = CORE_TICK.dividedBy(4);

    /** A longer gap between two ticks was a pause of this process, and does not count towards a worker's outage. */
    public static final Duration LONGEST_CORE_TICK = CORE_TICK.multipliedBy(4);

    /** Outlasts the debounce and the retry of a status, so that none is still to be written when the core counts as quiet. */
    public static final Duration QUIET_AFTER = Duration.ofSeconds(10);

    /** While no event comes, only a deadline can change a status, and building all of them is most of an idle core's work. */
    public static final Duration QUIET_STATUSES = Duration.ofSeconds(3);

    /** Nothing works until the hub answers, so the manager asks again soon. */
    public static final Duration RETRY_HUB_SETUP = Duration.ofSeconds(2);

    /** How soon a webhook configuration, APIService or agent's Secret is put right after someone has changed it. */
    public static final Duration REPAIR = Duration.ofSeconds(30);

    /** The core takes a snapshot this often, so that scrapes, however many, cost it nothing. */
    public static final Duration METRICS_SNAPSHOT = Duration.ofSeconds(5);

    /** A scrape has gauges worked out anew that are older than this, so no number of scrapers keeps the core busy. */
    public static final Duration FRESH_METRICS = Duration.ofMillis(250);

    /** A scrape waits this long for them. A core that is stuck must not hide the metrics that say so. */
    public static final Duration WAIT_FOR_METRICS = Duration.ofSeconds(1);

    // Writes to the hub

    /** A failed write would only fail again, so it waits for this time or for the watch to show a change. */
    public static final Backoff RETRY_WRITE = new Backoff(Duration.ofMillis(200), Duration.ofSeconds(30));

    /** By this time, a write that got no clear answer has been applied or never will be. */
    public static final Duration UNCLEAR_WRITE_SETTLES = Duration.ofSeconds(15);

    /** A job whose admission cannot be stored leaves the queue for this time, so that others can use the quota. */
    public static final Backoff PAUSE_AFTER_UNSTORED_ADMISSION =
            new Backoff(Duration.ofMillis(200), Duration.ofMinutes(2));

    /** A job that had preempted others for an admission that was not stored preempts nobody for this time. */
    public static final Backoff PAUSE_AFTER_UNSTORED_PREEMPTION =
            new Backoff(Duration.ofMinutes(1), Duration.ofHours(1));

    /** A job that cannot be started because a write keeps failing leaves its quota to others for this long. */
    public static final Backoff REQUEUE_AFTER_FAILING_WRITE =
            new Backoff(Duration.ofMinutes(1), Duration.ofMinutes(10));

    /** A job that is admitted within this time costs no write that says why it waited. */
    public static final Duration NEW_REASON_DEBOUNCE = Duration.ofSeconds(1);

    /** The figures in a reason change with every pod that comes or goes, so they are rewritten less often. */
    public static final Duration NEW_FIGURES_DEBOUNCE = Duration.ofSeconds(5);

    /** A job that ends within this time has its status written only once. */
    public static final Duration RUNNING_STATUS_DEBOUNCE = Duration.ofSeconds(3);

    /** Long enough for a reconnect or an ordinary stop to pass without a write for every job. */
    public static final Duration HOLD_UP_DEBOUNCE = Duration.ofSeconds(8);

    /** An autoscaler's new pods appear one by one, and are asked for together. */
    public static final Duration DEMAND_DEBOUNCE = Duration.ofMillis(500);

    /** A controller that has not yet seen its job shrink may still create a pod. */
    public static final Duration SHRINKING_SETTLES = Duration.ofSeconds(2);

    /** The counts of a queue or worker may be out of date for this long, so a short job costs no write of their status. */
    public static final Duration STATUS_COUNTS_DEBOUNCE = Duration.ofSeconds(5);

    /** Time for the watch to show a write, or for a fault to pass, before the same object is written again. */
    public static final Duration STATUS_WRITE_SETTLES = Duration.ofSeconds(1);

    /** The garbage collector deletes a Workload just after its job. A patch that races it would have to be repeated. */
    public static final Duration GARBAGE_COLLECTION = Duration.ofSeconds(2);

    // Starting and stopping a job

    /** An admission check that answers Retry at once would otherwise be asked in a tight loop. */
    public static final Duration SHORTEST_CHECK_RETRY = Duration.ofSeconds(2);

    /** A job that fits no cluster stays out of its queue for this long, since each try runs all its checks again. */
    public static final Backoff REQUEUE_AFTER_NO_CLUSTER = new Backoff(Duration.ofMinutes(1), Duration.ofHours(1));

    /** A worker's return wakes only the jobs that are assigned to it, so a pending job that waits for a worker polls. */
    public static final Duration SILENT_WORKER_POLL = Duration.ofSeconds(2);

    /** How long pods may stay unschedulable: long enough for the pods of preempted jobs to finish terminating. */
    public static final Duration UNSCHEDULABLE_PODS = Duration.ofSeconds(60);

    /** How long pods may lack an object that they refer to: long enough for an object that is created with the job. */
    public static final Duration MISSING_OBJECT = Duration.ofSeconds(20);

    /** Long enough for a stream of short jobs to share a review, and short enough that a job after a pause gets a fresh one. */
    public static final Duration KEEP_UNUSED_REVIEW = Duration.ofSeconds(5);

    /** How long {@code explain} waits for the workers' reviews, before it says which have not answered. */
    public static final Duration REVIEWS_FOR_EXPLAIN = Duration.ofSeconds(4);

    /** How long a job avoids a cluster after its starts failed there. It grows, since the fault may be permanent. */
    public static final Backoff AVOID_AFTER_FAILED_START = new Backoff(Duration.ofSeconds(10), Duration.ofMinutes(5));

    /** How long a job keeps off a node that has failed under it. A job that needs every node of its cluster waits this out. */
    public static final Duration AVOID_FAULTY_NODE = Duration.ofMinutes(10);

    /** If no other cluster could run the job, it is tried again on the avoided cluster after at most this time. */
    public static final Duration RETRY_AVOIDED_CLUSTER = Duration.ofMinutes(1);

    /** A job that keeps failing to start preempts nobody for this time, since its victims would likely stop for nothing. */
    public static final Backoff PAUSE_AFTER_VAIN_PREEMPTION = new Backoff(Duration.ofSeconds(30), Duration.ofHours(1));

    /** A container that keeps crashing is ready for a moment after each restart, which is no recovery. */
    public static final Duration POD_RECOVERY = Duration.ofMinutes(1);

    /** A controller that has not seen the suspension yet may still create a pod within this time. */
    public static final Duration SUSPENSION_SETTLES = Duration.ofSeconds(2);

    /** Time for an admitted job to reach its controller, which starts the clock of activeDeadlineSeconds. */
    public static final Duration START_MARGIN = Duration.ofSeconds(15);

    /** Time for an order to stop to reach the pods, and for their kubelets to report that they have ended. */
    public static final Duration STOP_MARGIN = Duration.ofSeconds(15);

    /** By default, Kubernetes' controllers delete 20 pods a second. */
    public static final Duration STOP_MARGIN_PER_POD = Duration.ofMillis(50);

    /** A large job waits for the backfilled jobs that it preempts. This allows the default grace period, and little more. */
    public static final Duration STOP_OF_BACKFILLED_VICTIM = Duration.ofMinutes(1);

    /** The agent stops pods that outlast their job. If they still hold room after this time, the copy is deleted. */
    public static final Duration LAST_PODS = Duration.ofMinutes(1);

    // The health of a worker

    /** Covers a reconnect, and an agent in a new leader waiting out its predecessor's Lease. */
    public static final Duration BRIEF_OUTAGE = Duration.ofSeconds(60);

    /** A job that ran for longer got past pulling its image and starting, so the cluster is not to blame. */
    public static final Duration QUICK_FAILURE = Duration.ofSeconds(60);

    /** Only failures this close together count. A person who tries one fix after another is slower. */
    public static final Duration QUICK_FAILURE_WINDOW = Duration.ofMinutes(2);

    /** A cluster that is still broken afterwards costs a few more jobs, and a mended cluster is soon used again. */
    public static final Duration AVOID_AFTER_QUICK_FAILURES = Duration.ofMinutes(5);

    /** Time for an autoscaler to get machines from its cloud, and for them to boot and join the cluster. */
    public static final int DEFAULT_SCALE_UP_SECONDS = 600;

    /** A pool with a very short timeout would otherwise be tried again before its autoscaler has recovered. */
    public static final Duration SHORTEST_POOL_AVOIDANCE = Duration.ofMinutes(5);

    // The connection to a worker

    /** An agent sends its token, and then its Hello, at once. A peer that takes this long over either is closed. */
    public static final Duration AGENT_GREETING = Duration.ofSeconds(10);

    /** An agent may wait this long for a new leader to read the hub, which is less than either side waits for the other. */
    public static final Duration LONGEST_AGENT_HOLD = Duration.ofSeconds(7);

    /** Adds little to the time until a held agent is served. */
    public static final Duration AGENT_HOLD_CHECK = Duration.ofMillis(50);

    /** Far longer than the interval between heartbeats, so only a dead connection is closed. */
    public static final int IDLE_AGENT_SECONDS = 60;

    /** A worker that is back is used again within seconds, and a worker that is down costs little. */
    public static final Backoff RETRY_KUBECONFIG = new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(10));

    /** An agent that was there a moment ago is likely to be back before the manager could list the worker itself. */
    public static final Duration AGENT_HEAD_START = Duration.ofSeconds(5);

    /** How soon the kubeconfig takes over once an agent's head start has passed. */
    public static final Duration KUBECONFIG_POLL = Duration.ofMillis(500);

    // Logging in to a worker

    /** How soon a changed kubeconfig file or ClusterProfile takes effect. The kubelet is far slower to update a file. */
    public static final Duration SOURCE_POLL = Duration.ofSeconds(1);

    /** Time for a plugin to start and to call its cloud a few times. It is killed afterwards. */
    public static final Duration LOGIN_PLUGIN = Duration.ofSeconds(30);

    /** A passing fault costs seconds, and even the shortest token of ten minutes gets several tries. */
    public static final Backoff RETRY_LOGIN = new Backoff(Duration.ofSeconds(2), Duration.ofMinutes(1));

    /** A worker that rejects every token would otherwise have a new one fetched for each request. */
    public static final Duration REFRESH_AFTER_REJECTION = Duration.ofSeconds(5);

    /** Credentials that are about to expire would otherwise be refreshed in a tight loop. */
    public static final Duration SHORTEST_TOKEN_USE = Duration.ofSeconds(1);

    /** A refresh that has stopped working shows within this time, however long the credentials last. */
    public static final Duration LONGEST_TOKEN_USE = Duration.ofDays(1);

    // History and usage

    /** Ends that no other write waits for are gathered this long, so that a burst of jobs shares its writes. */
    public static final Duration LEDGER_DEBOUNCE = Duration.ofSeconds(5);

    /** A ledger whose writes get no answer must not keep quota from coming back for longer than this. */
    public static final Duration WAIT_FOR_LEDGER = Duration.ofMinutes(1);

    // Logs

    /** How soon a reader continues once its worker is back. */
    public static final Duration LOG_TICK = Duration.ofMillis(500);

    /** A quiet log gets a keep-alive this often, which is below the idle timeouts of common load balancers. */
    public static final Duration LOG_KEEP_ALIVE = Duration.ofSeconds(20);

    /** A reader that takes nothing for this long is disconnected, which frees its stream. */
    public static final Duration STALLED_LOG_READER = Duration.ofMinutes(10);

    /** How long the copy of a job that has ended may stay for the sake of its logs. */
    public static final Duration HOLD_COPY_FOR_LOGS = Duration.ofSeconds(15);

    /** Shorter than the time for which the copy is held, so that a silent kubelet leaves time for another try. */
    public static final Duration READ_LAST_LINES = Duration.ofSeconds(10);

    /** One round trip on a slow link, and short enough for the CLI to still be waiting for the reason. */
    public static final Duration TUNNEL_ACKNOWLEDGED = Duration.ofSeconds(6);

    /** The agent lists pods or events, and the worker then dials a kubelet. */
    public static final Duration TUNNEL_OPENED = Duration.ofSeconds(50);

    /** The time that a pod has to take what a caller sent before leaving. */
    public static final Duration TUNNEL_ABANDONED = Duration.ofSeconds(30);

    /** A caller may leave the end of an output unread for long, as in a pager. Closing on them sooner could drop it. */
    public static final Duration WEB_SOCKET_CLOSING = Duration.ofMinutes(10);

    // Webhooks and the aggregated API

    /** How long a hanging manager can delay a request that does not depend on it. */
    public static final int OPTIONAL_WEBHOOK_SECONDS = 2;

    /** A connection that carries no request for this long is closed, so that silent clients cannot pile up. */
    public static final Duration IDLE_WEBHOOK_CONNECTION = Duration.ofMinutes(2);

    /** Short, because the hub deletes no namespace while an APIService is unavailable. */
    public static final Duration RETRY_API_SERVICE = Duration.ofSeconds(1);

    /** The leader is in the same cluster, so a slower connect means that it has gone. */
    public static final Duration CONNECT_TO_LEADER = Duration.ofSeconds(5);

    /** As long as the hub itself waits for the start of an answer. */
    public static final Duration LEADER_ANSWER = Duration.ofSeconds(60);

    // Certificates

    /** How soon a certificate that was replaced on disk is served, and a new CA of the hub's proxy is trusted. */
    public static final Duration CERTIFICATE_CHECK = Duration.ofSeconds(10);

    /** A new CA must be distributed to every worker, so the manager's CA outlasts most installations. */
    public static final int CA_LIFETIME_YEARS = 10;

    /** A serving certificate cannot be revoked, so its lifetime limits the use of a stolen key. */
    public static final Duration CERTIFICATE_LIFETIME = Duration.ofDays(30);

    /** A third of the lifetime, which leaves weeks to notice a renewal that fails. */
    public static final Duration RENEW_CERTIFICATE = Duration.ofDays(10);

    /** Certificates start this early, so that a client whose clock is behind accepts them. */
    public static final Duration CLOCK_SKEW = Duration.ofHours(24);

    /** How long before expiry to warn. A self-issued certificate is renewed well before this. */
    public static final Duration CERTIFICATE_EXPIRY_NOTICE = Duration.ofDays(7);

    /** A CA's expiry needs more notice, because a new CA must be distributed to every worker. */
    public static final Duration CA_EXPIRY_NOTICE = Duration.ofDays(90);

    /** An expiry needs a person, so the warning repeats, but not on every check. */
    public static final Duration REPEAT_EXPIRY_WARNING = Duration.ofHours(1);

    // Uninstalling

    /** A stopping manager is usually gone within a second or two. */
    public static final Duration SHUTDOWN_POLL = Duration.ofMillis(250);

    /** Each edit of a ClusterQueue has every workload revisited, so nodes that come and go are gathered for this long. */
    public static final Duration AUTOMATED_QUOTA_CHECK = Duration.ofSeconds(10);

    /** A job is given its prebuilt Workload within moments, so one that has none by then is told why. */
    public static final Duration PREBUILT_WORKLOAD = Duration.ofSeconds(5);

    /** How long a pod on the hub waits for the nodes that it is held to, before its job is placed anew. As in Kueue. */
    public static final Duration FAILED_HUB_NODE = Duration.ofSeconds(30);

    /** How often such pods are looked for, and a gate that could not be lifted is tried again. */
    public static final Duration CHECK_HELD_PODS = Duration.ofSeconds(3);

    // Large jobs

    /** Far longer than it takes to review a large job or to create its copy. If that is held up, the next job waits no longer. */
    public static final Duration LARGE_JOBS_TURN = Duration.ofSeconds(2);

    private Timeouts() {}
}
