package fairlead.manager.scheduler;

import org.jspecify.annotations.Nullable;

/**
 * The most quota that one job of a queue, or any behind it, could get without evicting anyone. Later jobs only have more
 * earmarks to respect. Good until anything changes.
 */
final class Headroom {
    private final View view;
    private final Ledger ledger;
    private @Nullable Long lowestBorrowing;

    Headroom(View view) {
        this.view = view;
        this.ledger = view.queue.preemption().evictsAnyone() ? view.ledgerWithoutLeavers() : view.ledger;
    }

    boolean isBlocked() {
        return view.rules.oneAtATime() && view.blocker().isPresent();
    }

    boolean covers(Usage quota) {
        return quota.isWithin(item -> ledger.available(view.account, item));
    }

    int borrowingFor(Choice choice) {
        return ledger.borrowingFor(view.account, choice.charges());
    }

    /** Whether any running job is one that the queue's rules might let a job of this priority evict. */
    boolean hasVictimsFor(int priority) {
        PreemptionRules rules = view.queue.preemption();
        return rules.withinQueue().mayReach(priority, view.holders.lowestPriority(view.queue.name()))
                || (rules.withinCohort() != PreemptionRules.Reach.NOBODY
                        && rules.withinCohort().mayReach(priority, lowestBorrowing()));
    }

    private long lowestBorrowing() {
        if (lowestBorrowing == null) {
            Account root = view.account.root();
            lowestBorrowing = root.queues()
                    .filter(queue -> !queue.equals(view.account) && view.ledger.borrows(queue, root.items()))
                    .mapToLong(queue -> view.holders.lowestPriority(queue.name()))
                    .min()
                    .orElse(Long.MAX_VALUE);
        }
        return lowestBorrowing;
    }
}
