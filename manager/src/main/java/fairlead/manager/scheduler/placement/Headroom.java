package fairlead.manager.scheduler.placement;

import fairlead.manager.scheduler.queue.PreemptionPolicy;
import fairlead.manager.scheduler.quota.QuotaNode;
import fairlead.manager.scheduler.quota.QuotaUsage;
import fairlead.manager.scheduler.quota.Usage;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.FlavorAssignment;
import org.jspecify.annotations.Nullable;

/**
 * The most quota that one job of a queue, or any behind it, could get without evicting anyone. Later jobs only have more
 * earmarks to respect. Good until anything changes.
 */
public final class Headroom {
    private final WorkloadView view;
    private final QuotaUsage ledger;
    private @Nullable Long lowestBorrowing;

    public Headroom(WorkloadView view) {
        this.view = view;
        this.ledger = view.queue.preemption().evictsAnyone() ? view.ledgerWithoutLeavers() : view.ledger;
    }

    boolean isBlocked() {
        return view.rules.blockAdmission() && view.blocker().isPresent();
    }

    boolean covers(Usage quota) {
        return quota.isWithin(item -> ledger.available(view.account, item));
    }

    public int borrowingFor(FlavorAssignment choice) {
        return ledger.borrowingFor(view.account, choice.charges());
    }

    /** Whether any running job is one that the queue's rules might let a job of this priority evict. */
    public boolean hasVictimsFor(int priority) {
        PreemptionPolicy rules = view.queue.preemption();
        return rules.withinClusterQueue().mayReach(priority, view.holders.lowestPriority(view.queue.name()))
                || (rules.reclaimWithinCohort() != PreemptionPolicy.Reach.NOBODY
                        && rules.reclaimWithinCohort().mayReach(priority, lowestBorrowing()));
    }

    private long lowestBorrowing() {
        if (lowestBorrowing == null) {
            QuotaNode root = view.account.root();
            lowestBorrowing = root.queues()
                    .filter(queue -> !queue.equals(view.account) && view.ledger.borrows(queue, root.items()))
                    .mapToLong(queue -> view.holders.lowestPriority(queue.name()))
                    .min()
                    .orElse(Long.MAX_VALUE);
        }
        return lowestBorrowing;
    }
}
