package fairlead.manager.scheduler;

import fairlead.api.kube.ObjectKey;
import java.time.Instant;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Waiting jobs that differ only in their place in line. If the first cannot start, none can, so a round looks at no other. */
final class Peers {
    /** {@code loner} names a job that has something set aside, which makes it like no other. */
    record Likeness(Claim.Need need, int priority, boolean starving, Optional<ObjectKey> loner) {}

    final Likeness likeness;
    final NavigableSet<Applicant> jobs = new TreeSet<>();

    /** Null until a round needs them, and again after a change of the queues or the fleet. */
    @Nullable
    Prospects prospects;
    /** Before this time, no new search for victims is made for them. */
    Instant restsUntil = Instant.MIN;

    /** Before this time, no new try is made to hold room for them. */
    Instant holdsAgainAt = Instant.MIN;

    Peers(Likeness likeness) {
        this.likeness = likeness;
    }
}
