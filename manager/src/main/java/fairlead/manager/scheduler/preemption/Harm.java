package fairlead.manager.scheduler.preemption;

import java.util.Comparator;
import java.util.List;

/** What evicting a set of victims costs. The fields are in the order of their weight. */
record Harm(boolean hitsOwnQueue, long highestPriority, int victims, long clusters) implements Comparable<Harm> {
    private static final Comparator<Harm> ORDER = Comparator.comparing(Harm::hitsOwnQueue)
            .thenComparingLong(Harm::highestPriority)
            .thenComparingInt(Harm::victims)
            .thenComparingLong(Harm::clusters);

    static Harm of(List<Victim> victims) {
        return new Harm(
                victims.stream().anyMatch(victim -> victim.reason() == Victim.Reason.IN_QUEUE),
                victims.stream()
                        .mapToInt(victim -> victim.workload().priority())
                        .max()
                        .orElse(Integer.MIN_VALUE),
                victims.size(),
                victims.stream()
                        .map(victim -> victim.workload().destination())
                        .distinct()
                        .count());
    }

    @Override
    public int compareTo(Harm other) {
        return ORDER.compare(this, other);
    }
}
