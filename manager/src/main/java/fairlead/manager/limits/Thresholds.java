package fairlead.manager.limits;

/** Every limit of the manager on a count or a size, each with its reason. */
public final class Thresholds {
    // The core

    /** Keeps a turn short. The core reconciles more workloads than this in a turn, so it catches up with any backlog. */
    public static final int MAX_EVENTS_PER_TURN = 24;

    /** Keeps a turn short when a change, such as the edit of a ClusterQueue, makes every workload due. */
    public static final int MAX_WORKLOADS_PER_TURN = 48;

    /** A cycle ends after so many admissions, evictions and new reviews. Its commit takes a few milliseconds of the core for each. */
    public static final int MAX_CHANGES_PER_CYCLE = 12;

    /** A user whose request for an explanation would have to wait behind more than this many is told to try again. */
    public static final int MAX_WAITING_QUESTIONS = 256;

    /** Each check of why a workload waits may cost a write to the hub. */
    public static final int MAX_REASON_CHECKS_PER_TICK = 10;

    /** The reasons that are worked out together are all taken in during one turn of the core, which must stay short. */
    public static final int MAX_REASONS_PER_BATCH = 64;

    /** Users choose the names in the labels, and must not be able to fill the manager's heap or Prometheus. */
    public static final int MAX_SERIES_PER_METRIC = 20_000;

    // The scheduler's searches

    /** Eighteen pod sets over many flavors have more combinations than can be tried. */
    public static final int MAX_FLAVOR_SEARCH_STEPS = 2_000;

    /** A precheck of more flavor assignments would save little, so such a workload is planned for in every cycle. */
    public static final int MAX_PRECHECKED_ASSIGNMENTS = 64;

    /** Looking for victims takes a simulation on every cluster, so it is done for only so many flavor assignments. */
    public static final int MAX_PREEMPTING_ASSIGNMENTS = 16;

    /** Finding when a flavor assignment has room takes a look at every cluster, and is done for each hold in every cycle. */
    public static final int MAX_COMPARED_HOLDS = 8;

    /** Enough flavor assignments to find the nearest miss. Each costs a packing on every cluster. */
    public static final int MAX_EXPLAINED_ASSIGNMENTS = 8;

    /** Victims are chosen again if one of them could preempt its preemptor in turn. A second search is seldom needed. */
    public static final int MAX_VICTIM_SEARCHES = 8;

    /** Lost work is compared on the clusters with the most promising victims. On a hundred, that would be ten times as slow. */
    public static final int CLUSTERS_COMPARED_BY_LOST_WORK = 6;

    /** If so many of a queue's newest workloads free enough quota, the older ones are not read, since they seldom lose less. */
    public static final int NEWEST_COMPARED_BY_LOST_WORK = 64;

    /** A longer list of nodes would weigh more on every pod than the steering is worth. */
    public static final int MAX_STEERED_NODES = 64;

    /** Bounds what unlike jobs that wait can cost the manager in memory, and the workers in dry runs. */
    public static final int MAX_OPEN_REVIEWS = 5000;

    /** Past this, no review is opened only to say why a job waits, which leaves the rest for jobs that could start. */
    public static final int MAX_OPEN_REVIEWS_FOR_REASONS = 1000;

    // Writes to the hub

    /** Enough to keep the hub's API server busy, and too few to crowd out the renewal of the Lease. One namespace gets half. */
    public static final int MAX_WRITES_IN_FLIGHT = 32;

    /** The hub's other connections stay free for starting and ending jobs. */
    public static final int MAX_REASON_WRITES_IN_FLIGHT = 8;

    /** For one elastic job on the hub, so that a large job does not take every connection. */
    public static final int MAX_GATES_LIFTED_AT_ONCE = 8;

    /** How many failed and lost pods of hub-local jobs are remembered, to tell a node's fault from a job's. */
    public static final int MAX_HUB_POD_ENDS = 2000;

    /** A failure is reported as lasting after this many tries. With a workload's backoff, they take half a minute. */
    public static final int LASTING_WRITE_FAILURES = 8;

    /** The event about a failing write may itself be lost, so it is repeated after this many more failures. */
    public static final int WORKLOAD_WRITES_PER_REMINDER = 10;

    /** The event about a failing write expires, so it is repeated after this many failures, which take some minutes. */
    public static final int STATUS_WRITES_PER_REMINDER = 300;

    // Setbacks of a job

    /** One or two failed starts may be bad luck, such as a race for a node. */
    public static final int FAILED_STARTS_FORGIVEN = 2;

    /** A person may delete a copy once or twice by mistake. More losses mean that something there deletes copies. */
    public static final int LOST_COPIES_FORGIVEN = 2;

    /** A job that was preempted more often may be in a circle of jobs that evict each other for their fair share. */
    public static final int PREEMPTIONS_FORGIVEN = 2;

    /** Fewer failures in a row are common with a healthy cluster and a buggy job. */
    public static final int QUICK_FAILURES_IN_A_ROW = 5;

    // Workers

    /** More than any real cluster has. Deltas add up, so a limit on each message would not bound the heap. */
    public static final int MAX_NODES_PER_WORKER = 20_000;

    /** More than the 150,000 pods that Kubernetes supports, so only a faulty agent that would fill the heap gets here. */
    public static final int MAX_ATTEMPTS_PER_WORKER = 200_000;

    /** Each finished copy on a worker takes memory in its agent and space in every inventory. */
    public static final int MAX_FINISHED_COPIES = 5_000;

    /** Copies are removed in batches, so that those of a busy worker are not sorted at every tick. */
    public static final int FINISHED_COPIES_AFTER_TRIM = 4_900;

    /** Anyone can connect, so the connections without a token must not use up the memory. */
    public static final int MAX_UNAUTHENTICATED_CONNECTIONS = 256;

    /** Room for the session's connection, a successor's, and connections that have died unnoticed. */
    public static final int MAX_CONNECTIONS_PER_WORKER = 4;

    /** Each connection can buffer a whole message, so their number bounds the heap. */
    public static final int MAX_AGENT_CONNECTIONS = 2000;

    /** After this many reports, a peer is not read until the core catches up. The agent merges its changes meanwhile. */
    public static final int MAX_UNPROCESSED_REPORTS = 8;

    /** Enough ordinary jobs to keep a link busy. Further assignments wait in the manager, where namespaces take turns. */
    public static final int MAX_ASSIGNMENT_BYTES_IN_FLIGHT = 512 << 10;

    /** An agent asks for no more than this at once, and a faulty one must not use up the connections to the hub. */
    public static final int MAX_FETCHES_PER_SESSION = 4;

    // History and usage

    /** etcd stores a whole page again for each addition, so a page is about as small as a Workload. */
    public static final int ATTEMPTS_PER_PAGE = 64;

    /** About 20,000 attempts, which take some 12 MiB in etcd. */
    public static final int MAX_HISTORY_PAGES = 313;

    /** Pages are added to the days' totals this many at a time, since each day is written whole. */
    public static final int PAGES_PER_FOLD = 16;

    /** Keeps a day's totals far below the limit of a ConfigMap, and quick to read and write. */
    public static final int MAX_USAGE_ROWS_PER_DAY = 5_000;

    /** Enough for a pod's name, its exit code and a line of its message. */
    public static final int MAX_CAUSE_LENGTH = 300;

    // Logs

    /** Each reader can make the manager hold a whole window of its log. */
    public static final int MAX_LOG_READERS = 512;

    /** Keeps one team from taking all the streams of a worker. */
    public static final int MAX_LOG_READERS_PER_NAMESPACE = 48;

    /** Leaves some of an agent's streams for the last lines of failed jobs. */
    public static final int MAX_LOG_READERS_PER_WORKER = 64;

    /** The most that the manager holds of one log, give or take a frame, so a slow reader cannot fill the heap. */
    public static final int LOG_WINDOW_BYTES = 128 << 10;

    /** Enough of a failed job's log for a stack trace and what led up to it. */
    public static final int MAX_LAST_LINES = 100;

    /** The last lines are stored in the hub's etcd, and a single line can be of any length. */
    public static final int MAX_LAST_LINES_BYTES = 16 << 10;

    /** A dropped connection is worth another try, but the copy is held for only a short time. */
    public static final int MAX_LAST_LINES_TRIES = 3;

    /** At their full size, this many Secrets take 32 MiB of the hub's etcd. */
    public static final int MAX_LAST_LINES_SECRETS = 2_000;

    /** A large surplus of Secrets is deleted in batches, so that it does not crowd out the writes for jobs. */
    public static final int MAX_LAST_LINES_DELETES = 16;

    /** Each exec, forwarded connection or list of pods holds up to 1 MiB. */
    public static final int MAX_TUNNELS = 192;

    /** Enough for several browsers on TensorBoard, and too few to take all of an agent's. */
    public static final int MAX_TUNNELS_PER_NAMESPACE = 48;

    // Webhooks and the aggregated API

    /** The API server names each of a user's groups in a header, and some have hundreds. */
    public static final int MAX_HEADER_BYTES = 64 << 10;

    /** Two versions of the largest object that an API server takes. */
    public static final long MAX_ADMISSION_BYTES = 7 << 20;

    /** A conversion carries a whole list of objects. */
    public static final long MAX_CONVERSION_BYTES = 32 << 20;

    /** Anyone who can reach the port can post to it, so what is being read and parsed at once is bounded. */
    public static final long MAX_WEBHOOK_BYTES_IN_FLIGHT = 64 << 20;

    /** From this size on, a review takes several times as long as an ordinary job's. */
    public static final int LARGE_REVIEW_BYTES = 128 << 10;

    /** Half of the worker threads, so that the others are free for ordinary jobs. */
    public static final int MAX_LARGE_REVIEWS_IN_FLIGHT = 2;

    /** A connection is checked this often within its idle timeout, so it is closed at most a quarter of that time late. */
    public static final int IDLE_CHECKS = 4;

    /** Owner references can form a cycle. */
    public static final int MAX_OWNER_DEPTH = 8;

    /** A posted job is no larger than the largest object that etcd stores by default. */
    public static final int MAX_POST_BYTES = 1536 << 10;

    /** The heap that a parsed body takes depends on its JSON tokens more than on its bytes. */
    public static final int MAX_POST_TOKENS = 100_000;

    /** Each posted body is held in memory until it is answered. */
    public static final int MAX_POSTS_IN_FLIGHT = 8;

    /** Every call costs the hub an access review, so a burst of calls must not flood it. */
    public static final int MAX_REVIEWS_IN_FLIGHT = 256;

    /** Each log that is being followed takes a connection. */
    public static final int MAX_CONNECTIONS_TO_LEADER = 1024;

    /** Far more than any chain of certificates, so a flag that names the wrong file cannot fill the heap. */
    public static final int MAX_PEM_BYTES = 1 << 20;

    // Logging in to a worker

    /** A token is renewed this often in its lifetime, so nearly all of that is left when an outage begins. */
    public static final int RENEWALS_PER_TOKEN = 14;

    /** Each plugin is a process within the manager's memory limit, and a new leader logs in to all workers at once. */
    public static final int MAX_RUNNING_PLUGINS = 8;

    private Thresholds() {}
}
