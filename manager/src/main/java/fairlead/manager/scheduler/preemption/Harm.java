package fairlead.manager.scheduler.preemption;

import fairlead.manager.scheduler.quota.QuotaNode;
import fairlead.manager.scheduler.quota.QuotaUsage;
import fairlead.manager.scheduler.snapshot.Snapshot;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * What evicting a set of victims costs. The fields are in the order of their weight, and Kueue's rules come before lost
 * work. A set never does less harm than any one of its victims.
 *
 * @param lowestShare under fair sharing, among the victims' queues; the higher, the less harm
 * @param lowestUsage among the victims in the preemptor's own queue, if that is usage-based; the higher, the less harm
 */
record Harm(
        boolean hitsOwnQueue,
        double lowestShare,
        double lowestUsage,
        int highestPriority,
        LostWork lost,
        int victims,
        long clusters)
        implements Comparable<Harm> {
    private static final double NOT_COUNTED = Double.POSITIVE_INFINITY;
    private static final Harm NONE = new Harm(false, NOT_COUNTED, NOT_COUNTED, Integer.MIN_VALUE, LostWork.NONE, 0, 0);

    static final Comparator<Harm> BY_KUEUES_RULES = Comparator.comparing(Harm::hitsOwnQueue)
            .thenComparingDouble(harm -> harm.hitsOwnQueue ? 0 : -harm.lowestShare)
            .thenComparingDouble(harm -> -harm.lowestUsage)
            .thenComparingInt(Harm::highestPriority);

    /** Leaves out how the harm is spread over victims and clusters. */
    static final Comparator<Harm> BY_AMOUNT = BY_KUEUES_RULES.thenComparing(Harm::lost);

    private static final Comparator<Harm> ORDER =
            BY_AMOUNT.thenComparingInt(Harm::victims).thenComparingLong(Harm::clusters);

    /** Measures harm for one preemptor. Scratch state for one search. */
    static final class Scale {
        private final WorkloadView view;
        private final Map<String, Double> shares = new HashMap<>();
        private final IdentityHashMap<AdmittedWorkload, Harm> known = new IdentityHashMap<>();

        Scale(WorkloadView view) {
            this.view = view;
        }

        Harm of(List<Victim> victims) {
            List<AdmittedWorkload> all = victims.stream().map(Victim::workload).toList();
            long clusters =
                    all.stream().map(AdmittedWorkload::destination).distinct().count();
            return all.stream().map(this::of).reduce(NONE, (sum, next) -> sum.plus(next, clusters));
        }

        Harm of(AdmittedWorkload victim) {
            return known.computeIfAbsent(victim, this::measure);
        }

        LostWork lostBy(AdmittedWorkload victim) {
            return of(victim).lost();
        }

        private Harm measure(AdmittedWorkload victim) {
            Snapshot snapshot = view.snapshot();
            boolean isOwn = victim.queue().equals(view.queue().name());
            return new Harm(
                    isOwn,
                    !isOwn && snapshot.config().sharesFairly()
                            ? shares.computeIfAbsent(victim.queue(), this::shareOf)
                            : NOT_COUNTED,
                    isOwn && view.queue().usageBased()
                            ? snapshot.pastUsage()
                                    .score(victim.key(), victim.occupancy().rank())
                            : NOT_COUNTED,
                    victim.priority(),
                    LostWork.of(victim, snapshot.pending().now()),
                    1,
                    1);
        }

        /** As in the choice of victims, a queue has the share of its branch where that parts from the preemptor's. */
        private double shareOf(String queue) {
            QuotaUsage quota = view.quotaWithoutLeaving();
            List<QuotaNode> branch = quota.queue(queue).branchFrom(view.quotaNode());
            return quota.share(branch.get(branch.size() - 1)).weighted();
        }
    }

    private Harm plus(Harm other, long clustersOfBoth) {
        return new Harm(
                hitsOwnQueue || other.hitsOwnQueue,
                Math.min(lowestShare, other.lowestShare),
                Math.min(lowestUsage, other.lowestUsage),
                Math.max(highestPriority, other.highestPriority),
                lost.plus(other.lost),
                victims + other.victims,
                clustersOfBoth);
    }

    @Override
    public int compareTo(Harm other) {
        return ORDER.compare(this, other);
    }
}
