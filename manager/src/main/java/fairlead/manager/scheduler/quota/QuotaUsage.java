package fairlead.manager.scheduler.quota;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongBiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The quota in use, by queue and cohort. A cohort is charged only for what its children use beyond their guaranteed
 * quota. Immutable.
 */
public final class QuotaUsage {
    private final Map<String, QuotaNode> queues;
    private final Map<String, QuotaNode> cohorts;

    /** By the row and cell of {@link QuotaNode.Terms}. A changed copy shares every row that is the same. */
    private final long[][] used;

    private final boolean saturated;

    QuotaUsage(Map<String, QuotaNode> queues, Map<String, QuotaNode> cohorts, long[][] used, boolean saturated) {
        this.queues = queues;
        this.cohorts = cohorts;
        this.used = used;
        this.saturated = saturated;
    }

    /** Usage in a queue that does not exist is not counted. */
    public QuotaUsage plus(String queue, Usage usage) {
        return changed(queue, usage, (terms, amount) -> amount);
    }

    public QuotaUsage minus(String queue, Usage usage) {
        return changed(queue, usage, (terms, amount) -> -amount);
    }

    /** With as much of this usage as the queue's nominal quota has left. */
    public QuotaUsage plusWithinQuota(QuotaNode queue, Usage usage) {
        return changed(
                queue.name(), usage, (terms, amount) -> Math.min(amount, Math.max(0, terms.quota() - used(terms))));
    }

    /** The same trees with nothing in use. */
    public QuotaUsage emptied() {
        return new QuotaUsage(queues, cohorts, new long[used.length][0], false);
    }

    /** Whether both count in the very same {@link QuotaNode}s, so that a request of one can be put to the other. */
    public boolean hasTreesOf(QuotaUsage other) {
        return queues == other.queues;
    }

    /** Whether a sum has stopped at the largest long, so that subtracting from it would leave too little. */
    public boolean isSaturated() {
        return saturated;
    }

    public QuotaNode queue(String name) {
        return Objects.requireNonNull(queues.get(name), name);
    }

    /** By name, every cohort that is declared or referred to. */
    public Map<String, QuotaNode> cohorts() {
        return Collections.unmodifiableMap(cohorts);
    }

    /** The figure in a ClusterQueue's status: in thousandths, rounded up. */
    public long shareOfQueue(String name) {
        return rounded(queues.get(name));
    }

    public long shareOfCohort(String name) {
        return rounded(cohorts.get(name));
    }

    /** The part of an amount that is above a queue's nominal quota, if the queue is in a cohort. */
    public long borrowed(String queue, FlavorResource item, long amount) {
        QuotaNode node = queues.get(queue);
        return node == null || node.parent() == null ? 0 : Math.max(0, amount - node.quota(item));
    }

    public long used(QuotaNode node, FlavorResource item) {
        return used(node.terms(item));
    }

    /** How much more a node can use, borrowing included. Negative where more is in use than there is. */
    public long available(QuotaNode node, FlavorResource item) {
        return available(node.terms(item));
    }

    public boolean covers(QuotaNode.Request request) {
        for (int i = 0; i < request.terms.length; i++) {
            if (request.amounts[i] > available(request.terms[i])) {
                return false;
            }
        }
        return true;
    }

    public boolean borrows(QuotaNode node, Collection<FlavorResource> items) {
        for (FlavorResource item : items) {
            if (borrows(node, item)) {
                return true;
            }
        }
        return false;
    }

    public boolean borrows(QuotaNode node, FlavorResource item) {
        QuotaNode.Terms terms = node.terms(item);
        return used(terms) > terms.quota();
    }

    /**
     * How far up its tree a queue would have to borrow for these charges: for each flavor of each pod set, the height
     * of the lowest cohort that covers it, summed. Zero if the queue's nominal quota covers all.
     */
    public int borrowingFor(QuotaNode queue, List<Admission.Charge> charges) {
        if (queue.parent() == null) {
            return 0;
        }
        QuotaUsage after = this;
        int sum = 0;
        for (Admission.Charge charge : charges) {
            for (String flavor : charge.flavorNames()) {
                Usage usage = charge.usageOf(flavor);
                after = after.plus(queue.name(), usage);
                QuotaNode lender = queue;
                while (lender.parent() != null && after.borrows(lender, usage.items())) {
                    lender = lender.parent();
                }
                sum += lender.height();
            }
        }
        return sum;
    }

    /** Kueue's dominant resource share. */
    public Share share(QuotaNode node) {
        double largest = 0;
        for (QuotaNode.Borrowable resource : node.borrowable()) {
            long borrowed = 0;
            for (QuotaNode.Terms flavor : resource.flavors()) {
                borrowed = Usage.sum(borrowed, Math.max(0, used(flavor) - flavor.quota()));
            }
            largest = Math.max(largest, 1000.0 * borrowed / resource.lendable());
        }
        return new Share(largest, node.weight());
    }

    private long rounded(@Nullable QuotaNode node) {
        return node == null ? 0 : (long) Math.ceil(share(node).weighted());
    }

    private long used(QuotaNode.Terms terms) {
        long[] row = used[terms.row()];
        return terms.cell() < row.length ? row[terms.cell()] : 0;
    }

    private long available(QuotaNode.Terms terms) {
        long inUse = used(terms);
        if (terms.parent() == null) {
            return terms.quota() - inUse;
        }
        long unusedGuarantee = terms.guaranteed() - inUse;
        long above = available(terms.parent());
        // Guaranteed quota is the node's own, however far the cohort is overdrawn.
        return Math.min(
                terms.ceiling() - inUse, unusedGuarantee < 0 ? above : Usage.sum(unusedGuarantee, Math.max(0, above)));
    }

    private QuotaUsage changed(String queue, Usage usage, ToLongBiFunction<QuotaNode.Terms, Long> change) {
        QuotaNode node = queues.get(queue);
        if (node == null || usage.amounts().isEmpty()) {
            return this;
        }
        long[][] rows = used.clone();
        boolean saturates = saturated;
        for (Map.Entry<FlavorResource, Long> amount : usage.amounts().entrySet()) {
            QuotaNode.Terms own = node.terms(amount.getKey());
            long delta = change.applyAsLong(own, amount.getValue());
            for (QuotaNode.Terms terms = own; terms != null && delta != 0; terms = terms.parent()) {
                long[] row = rows[terms.row()];
                if (row == used[terms.row()] || terms.cell() >= row.length) {
                    row = Arrays.copyOf(row, Math.max(row.length, terms.cell() + 1));
                    rows[terms.row()] = row;
                }
                long before = row[terms.cell()];
                long after = Math.max(0, Usage.sum(before, delta));
                row[terms.cell()] = after;
                saturates |= after == Long.MAX_VALUE;
                delta = Math.max(0, after - terms.guaranteed()) - Math.max(0, before - terms.guaranteed());
            }
        }
        return new QuotaUsage(queues, cohorts, rows, saturates);
    }
}
