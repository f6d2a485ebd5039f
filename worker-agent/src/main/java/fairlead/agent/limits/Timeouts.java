package fairlead.agent.limits;

import fairlead.api.Backoff;
import java.time.Duration;

/** Every timeout and threshold of the agent, each with its reason. */
public final class Timeouts {
    // The connection to the hub

    /** Covers a TLS handshake across continents with a manager that has just started. */
    public static final Duration CONNECT = Duration.ofSeconds(10);

    /** The low maximum keeps a worker from sitting idle for long once its hub is back. */
    public static final Backoff REDIAL = new Backoff(Duration.ofMillis(200), Duration.ofSeconds(3));

    /** A standby's answer means that the leader is behind the same address or soon will be, so the agent redials faster. */
    public static final Backoff REDIAL_AFTER_STANDBY = new Backoff(Duration.ofMillis(100), Duration.ofMillis(400));

    /** Enough fast redials to outlast a change of leader. */
    public static final int MAX_FAST_REDIALS = 100;

    /** A connection that lasted this long was healthy, so the backoff starts over. */
    public static final Duration STABLE_CONNECTION = Duration.ofSeconds(10);

    // The session

    /** A successor waits this long after an agent dies. Each write gets 40% of it, enough for a slow admission webhook. */
    public static final Duration DEFAULT_LEASE = Duration.ofSeconds(30);

    /** A shorter Lease cannot be renewed in time. */
    public static final Duration SHORTEST_LEASE = Duration.ofSeconds(3);

    /** A retry that falls due waits for the next tick, so ticks are frequent. */
    public static final Duration TICK = Duration.ofMillis(250);

    /** Watches are reopened every few minutes and a start takes a moment, so a gap this short is not reported. */
    public static final Duration WATCH_GAP = Duration.ofSeconds(3);

    /** A relist of the 150,000 pods that Kubernetes supports fits in this time. After it, the view counts as lost. */
    public static final Duration RELIST = Duration.ofMinutes(2);

    /** The worker is unusable while a required permission is missing, so a new grant should be noticed soon. */
    public static final Duration RECHECK_PERMISSIONS = Duration.ofSeconds(5);

    /** The agent works without the right to patch, so it asks about that right less often. */
    public static final Duration RECHECK_PATCH_RIGHT = Duration.ofSeconds(30);

    /** The first inventory waits for the access reviews, so an unanswered review is repeated soon. */
    public static final Duration RETRY_ACCESS_REVIEW = Duration.ofSeconds(1);

    /** Keeps a burst of jobs from flooding the worker's API server. One namespace gets half. */
    public static final int MAX_REQUESTS_IN_FLIGHT = 32;

    /** Lists of events have their own limit, so that they never delay a create or a delete. */
    public static final int MAX_EVENT_LISTS_IN_FLIGHT = 4;

    /** Far more attempts than can be removed while one watch event or order is delayed, in a few megabytes. */
    public static final int MAX_TOMBSTONES = 10_000;

    // One attempt

    /** Paces the requests of an attempt that makes no progress. */
    public static final Backoff RETRY = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(10));

    /** After this many creates, or dry runs, without a clear answer, the manager is told to try another cluster. */
    public static final int MAX_UNANSWERED_CREATES = 3;

    /** Time for the manager to remove the finished copy of an earlier job that has the same name. */
    public static final Duration NAME_RELEASE = Duration.ofSeconds(30);

    /** A copy that came and went during a gap in the watch raises no event, so it is looked up after this time. */
    public static final Duration COPY_WATCH_LAG = Duration.ofSeconds(30);

    /** A deleted copy has few versions after its end. The limit keeps a failing API server from holding up the inventory. */
    public static final int MAX_HISTORY_READS = 12;

    /** A copy that was deleted before its end keeps its finalizer this long, since the manager may want its progress. */
    public static final Duration HOLD_DELETED_COPY = Duration.ofSeconds(30);

    /** The garbage collector gets this head start, since a pod that the agent deletes may be replaced by an unseen owner. */
    public static final Duration GARBAGE_COLLECTION = Duration.ofSeconds(15);

    /** A pod that exits within this time after its job has ended is not deleted, and so keeps its log. */
    public static final Duration LAST_PODS_GRACE = Duration.ofSeconds(5);

    /** Dry runs are trusted this long, so an upgrade of the worker or a change of its feature gates is soon noticed. */
    public static final Duration DRY_RUN_CACHE = Duration.ofMinutes(10);

    /** Jobs are large objects, so the search for child jobs reads them in small pages. */
    public static final int CHILD_JOB_PAGE = 100;

    // Reviews

    /** Reviews have their own limit, so that a slow webhook for pods never delays a create or a delete. One namespace gets half. */
    public static final int MAX_REVIEW_REQUESTS_IN_FLIGHT = 32;

    /** Someone is probably mending what a worker objects to, and wants to see the job start. */
    public static final Backoff REVIEW_OBJECTION_AGAIN = new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(10));

    /** A worker's admission rarely changes, and a burst of short jobs is over before its review is repeated. */
    public static final Backoff REVIEW_AGAIN = new Backoff(Duration.ofSeconds(30), Duration.ofMinutes(1));

    /** Bounds the dry runs that repeat earlier ones, however many jobs wait. */
    public static final int MAX_LOOKS_PER_TICK = 4;

    /** A worker may suspend only some jobs, so after this time another job of the namespace is tried. */
    public static final Duration DISTRUST_AFTER_SUSPENSION = Duration.ofMinutes(10);

    /** A refusal that is forgotten costs its job one more try. */
    public static final int MAX_REMEMBERED_REFUSALS = 256;

    // The objects that follow jobs

    /** Each may bring 1 MiB over the link, so only a few are under way at once. */
    public static final int MAX_FOLLOWED_IN_FLIGHT = 4;

    /** Well above the manager's own timeout for the read, so only a manager that will never answer takes this long. */
    public static final Duration FETCH = Duration.ofSeconds(30);

    /** A job may be waiting for the first retries. A lasting refusal then costs two requests a minute. */
    public static final Backoff RETRY_FOLLOWED = new Backoff(Duration.ofMillis(250), Duration.ofSeconds(30));

    /** About a minute of retries, which outlasts a new leader's first look at its workloads. */
    public static final int MAX_QUIET_ROUNDS = 8;

    /** The worker's own objects are not watched, so it takes this long to notice that one has gone. */
    public static final Duration RECHECK_WORKERS_OWN = Duration.ofMinutes(1);

    // The search for why pods do not start

    /** Most pods start within the first pause, and then cost no list of events. */
    public static final Backoff EVENT_ROUND = new Backoff(Duration.ofSeconds(5), Duration.ofSeconds(30));

    /** Kubernetes complains within seconds. Further rounds follow only a change, or check that a finding still holds. */
    public static final int MAX_EVENT_ROUNDS = 6;

    /** Bounds one list of events in a busy namespace. */
    public static final int MAX_EVENTS = 200;

    /** Bounds the lists in one round for a job of many pod sets. */
    public static final int MAX_PODS_SEARCHED = 8;

    // Why a copy has failed

    /** How long a kubelet may take to report a pod that it has killed at the end of its grace period. */
    public static final Duration AFTER_GRACE_PERIOD = Duration.ofSeconds(30);

    /** How long a failed copy's report waits for the watch to show how its deleted pods have ended. */
    public static final Duration POD_WATCH_LAG = Duration.ofSeconds(5);

    /** After so many failed lists, a failure is reported with what is known of it. */
    public static final int MAX_INQUIRY_LISTS = 3;

    /** Bounds each list of events for a Job that failed while no agent watched. */
    public static final int MAX_POD_EVENTS = 2000;

    /** How long a node has been silent when Kubernetes marks it: node-monitor-grace-period, and some slack. */
    public static final Duration NODE_SILENCE = Duration.ofSeconds(60);

    /** A pod that is deleted this soon after another has failed is taken to be deleted for that. */
    public static final Duration CLEAN_UP_AFTER_FAILURE = Duration.ofSeconds(60);

    /** How many deleted nodes are remembered, for their pods that are still to end. */
    public static final int MAX_DELETED_NODES = 1000;

    // Logs

    /** Each open log holds a connection to the API server. Every stream may read one container beyond this limit. */
    public static final int MAX_LOG_SOURCES = 192;

    /** Enough failed lists of pods for a followed log to outlast a restart of the API server. */
    public static final int MAX_FAILED_POD_LISTS = 10;

    /** Each holds a connection to the API server, and up to 1 MiB. */
    public static final int MAX_TUNNELS = 64;

    private Timeouts() {}

    /** How long a session outlasts its connection: a short drop costs no new lists, and a fall-back is not blocked. */
    public static Duration sessionLinger(Duration lease) {
        return lease.dividedBy(2);
    }
}
