package fairlead.manager.scheduler.preemption;

import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.QuotaNode;
import fairlead.manager.scheduler.quota.QuotaUsage;
import fairlead.manager.scheduler.quota.Usage;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Scratch state for one try at making way. Its quota has the preemptor admitted, and the victims so far gone. */
final class EvictionTrial {
    /** The preemptor's queue. */
    final QuotaNode queue;

    /** What the preemptor uses. */
    final Usage usage;

    private final EvictionCandidates candidates;
    private final Predicate<List<AdmittedWorkload>> hasRoomWithout;
    private final List<Victim> victims = new ArrayList<>();
    private QuotaUsage quota;

    EvictionTrial(
            QuotaUsage withPreemptor,
            QuotaNode queue,
            Usage usage,
            EvictionCandidates candidates,
            Predicate<List<AdmittedWorkload>> hasRoomWithout) {
        this.quota = withPreemptor;
        this.queue = queue;
        this.usage = usage;
        this.candidates = candidates;
        this.hasRoomWithout = hasRoomWithout;
    }

    QuotaUsage quota() {
        return quota;
    }

    /** See {@link EvictionCandidates#contested}. */
    Set<FlavorResource> contested() {
        return candidates.contested();
    }

    void evict(AdmittedWorkload workload, Victim.Reason reason) {
        victims.add(new Victim(workload, reason));
        quota = quota.minus(workload.queue(), workload.usage());
    }

    /** Another trial, whose quota has one victim admitted again. */
    EvictionTrial withBack(AdmittedWorkload victim) {
        return new EvictionTrial(quota.plus(victim.queue(), victim.usage()), queue, usage, candidates, hasRoomWithout);
    }

    boolean fits() {
        for (FlavorResource item : candidates.lacking()) {
            if (quota.available(queue, item) < 0) {
                return false;
            }
        }
        return hasRoomWithout.test(victims.stream().map(Victim::workload).toList());
    }

    /** Whether a queue or a cohort borrows any quota that both the preemptor and this workload want. */
    boolean borrowsFor(QuotaNode node, AdmittedWorkload workload) {
        for (FlavorResource item : contested()) {
            if (quota.borrows(node, item) && workload.usage().items().contains(item)) {
                return true;
            }
        }
        return false;
    }

    boolean preemptorBorrows() {
        return quota.borrows(queue, usage.items());
    }

    /**
     * For a trial that fits: spares every victim that turns out not to be needed, the last chosen first.
     *
     * @param forbidsBorrowing whether the preemptor has a right to a victim only while its queue does not borrow
     */
    List<Victim> neededVictims(Predicate<Victim> forbidsBorrowing) {
        for (int i = victims.size() - 1; i >= 0; i--) {
            QuotaUsage before = quota;
            Victim spared = victims.remove(i);
            quota = quota.plus(spared.workload().queue(), spared.workload().usage());
            if ((preemptorBorrows() && victims.stream().anyMatch(forbidsBorrowing)) || !fits()) {
                victims.add(i, spared);
                quota = before;
            } else if (forbidsBorrowing.test(spared) && victims.stream().noneMatch(forbidsBorrowing)) {
                // The victims that were kept only so that the preemptor would not borrow get another chance.
                i = victims.size();
            }
        }
        return List.copyOf(victims);
    }
}
