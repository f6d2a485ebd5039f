package fairlead.manager.scheduler;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The quota in use, by queue and cohort. A cohort is charged only for what its children use beyond the quota that
 * they keep to themselves.
 */
public final class Ledger {
    private record Cell(Account account, FlavorResource item) {}

    private final Map<String, Account> queues;
    private final Map<String, Account> cohorts;
    private final @Nullable Ledger base;
    private final Map<Cell, Long> used = new HashMap<>();
    private boolean capped;

    Ledger(Map<String, Account> queues, Map<String, Account> cohorts, @Nullable Ledger base) {
        this.queues = queues;
        this.cohorts = cohorts;
        this.base = base;
    }

    /** Does nothing for a queue that does not exist. */
    public void add(String queue, Usage usage) {
        usage.amounts().forEach((item, amount) -> change(queues.get(queue), item, amount));
    }

    /** The figure in a ClusterQueue's status: in thousandths, rounded up. */
    public long shareOfQueue(String name) {
        return rounded(queues.get(name));
    }

    public long shareOfCohort(String name) {
        return rounded(cohorts.get(name));
    }

    /** The part of an amount that is above a queue's nominal quota, if it is in a cohort. */
    public long borrowed(String queue, FlavorResource item, long amount) {
        Account account = queues.get(queue);
        return account == null || account.parent() == null ? 0 : Math.max(0, amount - account.quota(item));
    }

    void remove(String queue, Usage usage) {
        usage.amounts().forEach((item, amount) -> change(queues.get(queue), item, -amount));
    }

    /** A scratch copy, which is good until this one changes. */
    Ledger fork() {
        return new Ledger(queues, cohorts, this);
    }

    /** Whether a sum has stopped at the largest long, so that removing from it would leave too little. */
    boolean isCapped() {
        return capped;
    }

    Account queue(String name) {
        return Objects.requireNonNull(queues.get(name), name);
    }

    long used(Account account, FlavorResource item) {
        Long amount = used.get(new Cell(account, item));
        return amount != null ? amount : base == null ? 0 : base.used(account, item);
    }

    /** How much more it can use, borrowing included. Negative where more is in use than there is. */
    long available(Account account, FlavorResource item) {
        Account parent = account.parent();
        long inUse = used(account, item);
        if (parent == null) {
            return account.quota(item) - inUse;
        }
        long keptUnused = account.kept(item) - inUse;
        long above = available(parent, item);
        // What it never lends is its own, however far the cohort is overdrawn.
        return Math.min(
                account.ceiling(item) - inUse, keptUnused < 0 ? above : Usage.sum(keptUnused, Math.max(0, above)));
    }

    boolean borrows(Account account, Collection<FlavorResource> items) {
        return items.stream().anyMatch(item -> used(account, item) > account.quota(item));
    }

    /**
     * How far from home a queue would have to borrow for these charges: for each flavor of each pod set, the height
     * of the lowest cohort that covers it, summed. Zero if its nominal quota does.
     */
    int borrowingFor(Account queue, List<Admission.Charge> charges) {
        if (queue.parent() == null) {
            return 0;
        }
        Ledger after = fork();
        int sum = 0;
        for (Admission.Charge charge : charges) {
            for (String flavor : charge.flavorNames()) {
                Usage usage = charge.usageOf(flavor);
                after.add(queue.name(), usage);
                sum += queue.path().stream()
                        .filter(step -> !after.borrows(step, usage.items()))
                        .findFirst()
                        .orElse(queue.root())
                        .height();
            }
        }
        return sum;
    }

    Share share(Account account) {
        Account parent = account.parent();
        double largest = 0;
        if (parent != null) {
            Map<String, Long> borrowed = new HashMap<>();
            for (FlavorResource item : account.items()) {
                borrowed.merge(item.resource(), Math.max(0, used(account, item) - account.quota(item)), Usage::sum);
            }
            for (Map.Entry<String, Long> resource : borrowed.entrySet()) {
                double lendable = parent.lendable(resource.getKey());
                largest = lendable == 0 ? largest : Math.max(largest, 1000.0 * resource.getValue() / lendable);
            }
        }
        return new Share(largest, account.weight());
    }

    private long rounded(@Nullable Account account) {
        return account == null ? 0 : (long) Math.ceil(share(account).weighted());
    }

    private void change(@Nullable Account account, FlavorResource item, long delta) {
        if (account == null || delta == 0) {
            return;
        }
        long before = used(account, item);
        long after = Math.max(0, Usage.sum(before, delta));
        used.put(new Cell(account, item), after);
        capped |= after == Long.MAX_VALUE;
        long kept = account.kept(item);
        change(account.parent(), item, Math.max(0, after - kept) - Math.max(0, before - kept));
    }
}
