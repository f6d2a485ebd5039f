package fairlead.manager.scheduler;

import fairlead.api.kube.ObjectKey;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A workload that wants an answer.
 *
 * @param reservation the quota that it holds already, if it only wants a cluster
 */
record Applicant(ObjectKey key, Claim.Waiting claim, Optional<Claim.Holding> reservation)
        implements Comparable<Applicant> {
    static Optional<Applicant> of(ObjectKey key, @Nullable Claim claim) {
        if (claim instanceof Claim.Cleared cleared) {
            return Optional.of(new Applicant(key, cleared.wish(), Optional.of(cleared.reservation())));
        }
        return claim instanceof Claim.Waiting waiting
                ? Optional.of(new Applicant(key, waiting, Optional.empty()))
                : Optional.empty();
    }

    Rank rank() {
        return claim.rank();
    }

    Claim.Need need() {
        return claim.need();
    }

    String queue() {
        return need().clusterQueue();
    }

    /** From when room is held for it. */
    Instant starvesAt() {
        return need().rules().holdRoomAfter().map(claim.since()::plus).orElse(Instant.MAX);
    }

    @Override
    public int compareTo(Applicant other) {
        int byRank = rank().compareTo(other.rank());
        return byRank != 0 ? byRank : key.compareTo(other.key);
    }
}
