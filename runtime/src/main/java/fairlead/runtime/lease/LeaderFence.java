package fairlead.runtime.lease;

import fairlead.runtime.limits.RuntimeLimits;
import java.time.Duration;

/**
 * Fences a leader's writes to workers with the hub's Lease: the leader starts such a write only within a third of the
 * lease duration after its last renewal. A successor therefore need not wait for each worker's Lease to expire, only
 * for the writes that may still be in flight. Use from one Vert.x context.
 */
public final class LeaderFence {

    private String leaseUid = "";
    private long freshUntil = System.nanoTime();
    private long predecessorsStoppedAt;

    LeaderFence() {}

    /** Call before taking the Lease, whose last holder renewed it no later than {@code renewedAt}, for {@code lease}. */
    void recordPredecessor(long renewedAt, Duration lease) {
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

    /** Marks a holder of a worker's Lease as fenced by this hub. Only such a holder's Lease is taken early. */
    String identitySuffix() {
        return "_under_" + leaseUid;
    }

    /** Whether every write that an earlier leader started with this timeout is over. */
    boolean predecessorWritesAreOver(Duration writeTimeout) {
        return System.nanoTime() - predecessorsStoppedAt
                > writeTimeout.plus(RuntimeLimits.WRITE_IN_TRANSIT).toNanos();
    }

    private static long window(Duration lease) {
        return lease.toNanos() / 3;
    }
}
