package fairlead.manager.scheduler.queue;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.placement.FeasibilityPrecheck;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.PendingWorkload;
import java.time.Instant;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Waiting jobs that differ only in their place in line. If the first cannot start, none can, so a round looks at no other. */
public final class EquivalenceClass {
    /** {@code loner} names a job that has something set aside, which makes it like no other. */
    public record Likeness(Claim.Requirements need, int priority, boolean starving, Optional<ObjectKey> loner) {}

    public final Likeness likeness;
    public final NavigableSet<PendingWorkload> jobs = new TreeSet<>();

    /** Null until a round needs them, and again after a change of the queues or the fleet. */
    public @Nullable FeasibilityPrecheck prospects;
    /** Before this time, no new search for victims is made for them. */
    public Instant restsUntil = Instant.MIN;

    /** Before this time, no new try is made to hold room for them. */
    public Instant holdsAgainAt = Instant.MIN;

    EquivalenceClass(Likeness likeness) {
        this.likeness = likeness;
    }
}
