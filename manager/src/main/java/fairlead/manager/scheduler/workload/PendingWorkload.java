package fairlead.manager.scheduler.workload;

import fairlead.api.kube.ObjectKey;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A workload that wants an answer.
 *
 * @param reservation the quota that it holds already, if it only wants a cluster
 */
public record PendingWorkload(ObjectKey key, Claim.Pending claim, Optional<Claim.Reserved> reservation)
        implements Comparable<PendingWorkload> {
    public static Optional<PendingWorkload> of(ObjectKey key, @Nullable Claim claim) {
        if (claim instanceof Claim.ChecksPassed cleared) {
            return Optional.of(new PendingWorkload(key, cleared.pending(), Optional.of(cleared.reservation())));
        }
        return claim instanceof Claim.Pending waiting
                ? Optional.of(new PendingWorkload(key, waiting, Optional.empty()))
                : Optional.empty();
    }

    public Rank rank() {
        return claim.rank();
    }

    public Claim.Requirements requirements() {
        return claim.requirements();
    }

    public String queue() {
        return requirements().clusterQueue();
    }

    /** From when room is held for it. */
    public Instant starvesAt() {
        return requirements().rules().holdRoomAfter().map(claim.since()::plus).orElse(Instant.MAX);
    }

    @Override
    public int compareTo(PendingWorkload other) {
        int byRank = rank().compareTo(other.rank());
        return byRank != 0 ? byRank : key.compareTo(other.key);
    }
}
