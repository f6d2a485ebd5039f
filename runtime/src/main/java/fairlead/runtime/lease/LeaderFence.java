package fairlead.runtime.lease;

import java.time.Duration;

/**
 * A leader's hold on the hub's Lease, which also fences what it writes to workers. It starts such a write only within a
 * third of a lease of its last renewal. Its successor has already waited for the hub's Lease, and so need not wait out
 * each worker's as well: only the writes that may still be in flight. Use from one Vert.x context.
 */
public final class LeaderFence {
    /** For a request that was started, and is on its way to the server. */
    private static final Duration MARGIN = Duration.ofMillis(500);

    private String leaseUid = "";
    private long freshUntil = System.nanoTime();
    private long predecessorsStoppedAt;

    LeaderFence() {}

    /** The Lease is about to be taken. Whoever had it renewed it no later than {@code renewedAt}, for {@code lease}. */
    void follows(long renewedAt, Duration lease) {
        predecessorsStoppedAt = renewedAt + window(lease);
    }

    void renewed(String uid, long sentAt, Duration lease) {
        leaseUid = uid;
        freshUntil = sentAt + window(lease);
    }

    void end() {
        freshUntil = System.nanoTime();
    }

    boolean allowsWrites() {
        return System.nanoTime() - freshUntil < 0;
    }

    /** Ends the identity of those who keep to this rule. Nobody else's Lease is taken early. */
    String mark() {
        return "_under_" + leaseUid;
    }

    /** Whether every write that an earlier leader started with this timeout is over. */
    boolean hasOutlasted(Duration writeTimeout) {
        return System.nanoTime() - predecessorsStoppedAt
                > writeTimeout.plus(MARGIN).toNanos();
    }

    private static long window(Duration lease) {
        return lease.toNanos() / 3;
    }
}
