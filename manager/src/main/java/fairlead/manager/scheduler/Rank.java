package fairlead.manager.scheduler;

import java.time.Instant;
import java.util.Comparator;

/**
 * A job's place in the order of admission: higher priority first, then the older job.
 *
 * @param arrival orders the jobs of one second, which is all that timestamps resolve
 */
public record Rank(int priority, Instant queued, long arrival) implements Comparable<Rank> {
    private static final Comparator<Rank> ORDER = Comparator.comparing(Rank::priority, Comparator.reverseOrder())
            .thenComparing(Rank::queued)
            .thenComparingLong(Rank::arrival);

    @Override
    public int compareTo(Rank other) {
        return ORDER.compare(this, other);
    }
}
