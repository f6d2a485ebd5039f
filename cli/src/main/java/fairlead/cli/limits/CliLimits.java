package fairlead.cli.limits;

import fairlead.api.Backoff;
import java.time.Duration;

/** Every timeout and threshold of the command line, each with its reason. */
public final class CliLimits {
    /** The default of --request-timeout. A person is waiting, and can run the command again. */
    public static final Duration REQUEST = Duration.ofSeconds(10);

    /** A login plugin's token is renewed this long before it expires, so that it outlasts the next request. */
    public static final Duration TOKEN_RENEWAL = Duration.ofSeconds(10);

    /** Most waits end within moments, but a drain of hours must not keep the hub busy. */
    public static final Backoff POLL = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(2));

    /** A wait explains itself only after this time, since a shorter wait is normal. */
    public static final Duration QUIET_WAIT = Duration.ofSeconds(10);

    /** The default wait for what the manager does at once. It outlasts a change of leader. */
    public static final Duration MANAGER_WAIT = Duration.ofMinutes(1);

    /** The default wait of join, which includes pulling the agent's image. */
    public static final Duration JOIN_WAIT = Duration.ofMinutes(2);

    /** The default of --token-lifetime. A hub that is shut down over the holidays comes back to tokens that still work. */
    public static final Duration HUB_TOKEN_LIFETIME = Duration.ofDays(14);

    /** The visibility API cuts a queue short by default, so jobs asks for more than any queue is expected to hold. */
    public static final int MAX_PENDING_WORKLOADS = 100_000;

    /** doctor warns this long before the CA expires, since every worker must be given the new CA first. */
    public static final Duration CA_EXPIRY_WARNING = Duration.ofDays(90);

    /** The dashboard's watches are short, because only its orderly end proves that a quiet watch was alive. */
    public static final Duration WATCH_LENGTH = Duration.ofSeconds(20);

    /** A watch that is silent for longer than it should last has lost its connection, as after a laptop's sleep. */
    public static final Duration WATCH_SILENCE = Duration.ofSeconds(30);

    /** Paces the lists that stand in for a watch when the user may list but not watch. */
    public static final Backoff RELIST = new Backoff(Duration.ofMillis(250), Duration.ofSeconds(10));

    /** Rights and CRDs seldom change, and each refused list is a line in the hub's audit log. */
    public static final Duration RECHECK_REFUSAL = Duration.ofSeconds(60);

    /** Tabs get changes in batches at this interval, which still looks live. */
    public static final Duration FEED_TICK = Duration.ofMillis(250);

    /** A heartbeat every five seconds lets the page tell a quiet hub from a dead connection. */
    public static final int TICKS_PER_HEARTBEAT = 20;

    /** Keeps each message small enough for a page to parse without stalling. */
    public static final int ROWS_PER_MESSAGE = 500;

    /** Bounds the dashboard's memory, since each tab has its own set of unsent rows. */
    public static final int MAX_TABS = 32;

    /** A class archive that could not be made is tried again after this time, and not by every command. */
    public static final Duration ARCHIVE_RETRY = Duration.ofDays(1);

    /** Older class archives are deleted to free their space. An installation that is still in use makes a new archive. */
    public static final Duration ARCHIVE_LIFETIME = Duration.ofDays(30);

    /** A resized terminal is redrawn before the user types again, for two short processes a second. */
    public static final Duration TERMINAL_SIZE_POLL = Duration.ofMillis(500);

    /** A client that has finished sending may still wait for its answer, as nc does. One that has gone soon frees its place. */
    public static final Duration HALF_CLOSED = Duration.ofSeconds(5);

    /** For each step of migrate. The longest is the end of Kueue's pods, or of a copy that has lost its race. */
    public static final Duration MIGRATION_STEP = Duration.ofMinutes(5);

    /** A manager that waits for a move looks for it every second. */
    public static final Duration WAITING_MANAGER = Duration.ofSeconds(15);

    /** A worker's Kueue resumes an admitted copy at once, unless it is down. */
    public static final Duration STARTING_COPY = Duration.ofSeconds(20);

    /** By default, MultiKueue deletes a worker's Workloads that the hub has lost once a minute. */
    public static final Duration KUEUES_COLLECTION = Duration.ofMinutes(2);

    /** How long a command that has ended waits for its connections to close. */
    public static final Duration CLOSE = Duration.ofMillis(200);

    private CliLimits() {}
}
