package fairlead.manager.scheduler.workload;

import java.time.Instant;

/**
 * A job's place in the order of admission: higher priority first, then the older job.
 *
 * @param arrival orders the jobs of one second, which is all that timestamps resolve
 */
public record Rank(int priority, Instant queued, long arrival) implements Comparable<Rank> {
    @Override
    public int compareTo(Rank other) {
        if (priority != other.priority) {
            return Integer.compare(other.priority, priority);
        }
        int byAge = queued.compareTo(other.queued);
        return byAge != 0 ? byAge : Long.compare(arrival, other.arrival);
    }
}
