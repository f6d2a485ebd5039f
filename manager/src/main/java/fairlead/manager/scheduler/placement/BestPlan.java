package fairlead.manager.scheduler.placement;

import fairlead.manager.limits.Thresholds;
import fairlead.manager.scheduler.preemption.Victim;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.queue.PreemptionPolicy;
import fairlead.manager.scheduler.workload.FlavorAssignment;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps the best of the plans that a search for flavors offers, by the queue's {@code flavorFungibility}. */
final class BestPlan {
    private static final Comparator<Plan.Viable> BY_DISRUPTION = Comparator.comparing(BestPlan::disruption);
    private static final Comparator<Plan.Viable> BY_BORROWING = Comparator.comparingInt(Plan.Viable::borrowing);

    /** From best to worst. */
    private enum Disruption {
        NONE,
        AWAITS_LEAVING,
        RECLAIMS,
        EVICTS_IN_QUEUE
    }

    private final ClusterQueueInfo queue;
    private final ClusterQueueInfo.Fungibility fungibility;
    private Plan.@Nullable Viable best;
    private int preemptionTries;

    BestPlan(ClusterQueueInfo queue) {
        this.queue = queue;
        this.fungibility = queue.fungibility();
    }

    Optional<Plan.Viable> plan() {
        return Optional.ofNullable(best);
    }

    /** Returns whether the search may stop. */
    boolean offer(Plan.Viable plan) {
        Comparator<Plan.Viable> preference = fungibility.prefersPreempting()
                ? BY_BORROWING.thenComparing(BY_DISRUPTION)
                : BY_DISRUPTION.thenComparing(BY_BORROWING);
        if (best == null || settlesFor(plan) || (!settlesFor(best) && preference.compare(plan, best) < 0)) {
            best = plan;
        }
        return settlesFor(plan);
    }

    /** Returns whether the search may stop. */
    boolean offerPreemption(Supplier<Optional<Plan.Viable>> plan) {
        return ++preemptionTries > Thresholds.MAX_PREEMPTING_ASSIGNMENTS
                || plan.get().map(this::offer).orElse(false);
    }

    boolean couldPreemptingBeBetter() {
        return best == null
                || fungibility.settlesForPreempting()
                || (fungibility.prefersPreempting() && best.borrowing() > 0);
    }

    /** False if the best plan is as good as any that evicts could be. */
    boolean couldEvictingBeBetter() {
        boolean mayReclaim = queue.preemption().reclaimWithinCohort() != PreemptionPolicy.Reach.NOBODY;
        return best == null
                || fungibility.settlesForPreempting()
                || best.borrowing() > 0
                || (mayReclaim && disruption(best) == Disruption.EVICTS_IN_QUEUE);
    }

    /** Whether neither this assignment nor any later one can be better. */
    boolean isFinalAt(FlavorAssignment next) {
        return best != null && settlesFor(best) && !queue.listsEarlier(next, best.assignment());
    }

    private boolean settlesFor(Plan.Viable plan) {
        return (plan.borrowing() == 0 || fungibility.settlesForBorrowing())
                && (plan instanceof Plan.Admit || fungibility.settlesForPreempting());
    }

    private static Disruption disruption(Plan.Viable plan) {
        if (!(plan instanceof Plan.Preempt preempt)) {
            return Disruption.NONE;
        }
        return preempt.targets().victims().stream()
                .map(victim ->
                        victim.reason() == Victim.Reason.IN_QUEUE ? Disruption.EVICTS_IN_QUEUE : Disruption.RECLAIMS)
                .max(Comparator.naturalOrder())
                .orElse(Disruption.AWAITS_LEAVING);
    }
}
