package fairlead.manager.scheduler.queue;

import fairlead.manager.scheduler.workload.Rank;
import java.util.OptionalInt;

/**
 * Whom a queue's jobs may evict.
 *
 * @param borrowWithinCohort present if a job that borrows may evict in other queues, up to this priority
 */
public record PreemptionPolicy(Reach withinClusterQueue, Reach reclaimWithinCohort, OptionalInt borrowWithinCohort) {
    public static final PreemptionPolicy NEVER = new PreemptionPolicy(Reach.NOBODY, Reach.NOBODY, OptionalInt.empty());

    public enum Reach {
        NOBODY,
        LOWER_PRIORITY,
        LOWER_OR_NEWER,
        ANYBODY;

        /** Whether a preemptor of this priority could evict any workload of priority {@code lowest} or higher. */
        public boolean mayReach(int preemptor, long lowest) {
            return switch (this) {
                case NOBODY -> false;
                case LOWER_PRIORITY -> lowest < preemptor;
                case LOWER_OR_NEWER -> lowest <= preemptor;
                case ANYBODY -> lowest != Long.MAX_VALUE;
            };
        }

        public boolean allows(Rank preemptor, Rank victim) {
            return switch (this) {
                case NOBODY -> false;
                case LOWER_PRIORITY -> victim.priority() < preemptor.priority();
                // Arrival is ignored. A new leader does not remember it, so the two could swap places.
                case LOWER_OR_NEWER ->
                    victim.priority() < preemptor.priority()
                            || (victim.priority() == preemptor.priority()
                                    && victim.queued().isAfter(preemptor.queued()));
                case ANYBODY -> true;
            };
        }
    }

    public boolean evictsAnyone() {
        return withinClusterQueue != Reach.NOBODY || reclaimWithinCohort != Reach.NOBODY;
    }
}
