package fairlead.manager.scheduler.quota;

import java.util.Arrays;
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
public final class QuotaUsage {

    private final Map<String, QuotaNode> queues;
    private final Map<String, QuotaNode> cohorts;

    /** By {@link QuotaNode.Terms#cell}. A fork shares its origin's until it changes. */
    private long[] used;

    private boolean ownsUsed;
    private boolean capped;

    QuotaUsage(Map<String, QuotaNode> queues, Map<String, QuotaNode> cohorts, long[] used) {
        this.queues = queues;
        this.cohorts = cohorts;
        this.used = used;
    }

    /** Does nothing for a queue that does not exist. */
    public void add(String queue, Usage usage) {
        change(queue, usage, 1);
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
        QuotaNode account = queues.get(queue);
        return account == null || account.parent() == null ? 0 : Math.max(0, amount - account.quota(item));
    }

    public void remove(String queue, Usage usage) {
        change(queue, usage, -1);
    }

    /** Adds as much of this as the queue's own quota has left. */
    public void addWithinQuota(QuotaNode queue, Usage usage) {
        usage.amounts().forEach((item, amount) -> {
            QuotaNode.Terms terms = queue.terms(item);
            change(terms, Math.min(amount, Math.max(0, terms.quota() - used(terms))));
        });
    }

    /** A scratch copy, which is good until this one changes. */
    public QuotaUsage fork() {
        return new QuotaUsage(queues, cohorts, used);
    }

    /** Whether a sum has stopped at the largest long, so that removing from it would leave too little. */
    public boolean isCapped() {
        return capped;
    }

    public QuotaNode queue(String name) {
        return Objects.requireNonNull(queues.get(name), name);
    }

    public long used(QuotaNode account, FlavorResource item) {
        return used(account.terms(item));
    }

    /** How much more it can use, borrowing included. Negative where more is in use than there is. */
    public long available(QuotaNode account, FlavorResource item) {
        return available(account.terms(item));
    }

    public boolean borrows(QuotaNode account, Collection<FlavorResource> items) {
        for (FlavorResource item : items) {
            QuotaNode.Terms terms = account.terms(item);
            if (used(terms) > terms.quota()) {
                return true;
            }
        }
        return false;
    }

    /**
     * How far from home a queue would have to borrow for these charges: for each flavor of each pod set, the height
     * of the lowest cohort that covers it, summed. Zero if its nominal quota does.
     */
    public int borrowingFor(QuotaNode queue, List<Admission.Charge> charges) {
        if (queue.parent() == null) {
            return 0;
        }
        QuotaUsage after = fork();
        int sum = 0;
        for (Admission.Charge charge : charges) {
            for (String flavor : charge.flavorNames()) {
                Usage usage = charge.usageOf(flavor);
                after.add(queue.name(), usage);
                QuotaNode lender = queue;
                while (lender.parent() != null && after.borrows(lender, usage.items())) {
                    lender = lender.parent();
                }
                sum += lender.height();
            }
        }
        return sum;
    }

    public Share share(QuotaNode account) {
        QuotaNode parent = account.parent();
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

    private long rounded(@Nullable QuotaNode account) {
        return account == null ? 0 : (long) Math.ceil(share(account).weighted());
    }

    private long used(QuotaNode.Terms terms) {
        return terms.cell() < used.length ? used[terms.cell()] : 0;
    }

    private long available(QuotaNode.Terms terms) {
        long inUse = used(terms);
        if (terms.above() == null) {
            return terms.quota() - inUse;
        }
        long keptUnused = terms.kept() - inUse;
        long above = available(terms.above());
        // What it never lends is its own, however far the cohort is overdrawn.
        return Math.min(terms.ceiling() - inUse, keptUnused < 0 ? above : Usage.sum(keptUnused, Math.max(0, above)));
    }

    private void change(String queue, Usage usage, int sign) {
        QuotaNode account = queues.get(queue);
        if (account != null) {
            usage.amounts().forEach((item, amount) -> change(account.terms(item), sign * amount));
        }
    }

    private void change(QuotaNode.@Nullable Terms terms, long delta) {
        if (terms == null || delta == 0) {
            return;
        }
        if (!ownsUsed || terms.cell() >= used.length) {
            used = Arrays.copyOf(used, Math.max(used.length, terms.cell() + 1));
            ownsUsed = true;
        }
        long before = used(terms);
        long after = Math.max(0, Usage.sum(before, delta));
        used[terms.cell()] = after;
        capped |= after == Long.MAX_VALUE;
        change(terms.above(), Math.max(0, after - terms.kept()) - Math.max(0, before - terms.kept()));
    }
}
