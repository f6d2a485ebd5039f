package fairlead.manager.scheduler.quota;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A ClusterQueue or a Cohort in its tree, with all that follows from quota alone, whatever is in use. */
public final class QuotaNode {
    /**
     * The account's terms for one item, worked out once.
     *
     * @param cell where a {@link QuotaUsage} keeps what is used of it
     * @param kept the part of the quota that it never lends
     * @param ceiling the most that it may use, were the parent's quota endless
     * @param potential the most that it could use, were the whole tree idle
     */
    record Terms(
            int cell,
            long quota,
            long kept,
            long ceiling,
            long potential,
            @Nullable Terms above) {}

    private final QuotaSpec member;
    private final IntSupplier newCell;
    private final Map<FlavorResource, Terms> terms = new HashMap<>();
    private final boolean isQueue;
    private final @Nullable QuotaNode parent;
    private final List<QuotaNode> children = new ArrayList<>();

    /** Its nominal quota, and what its children lend. */
    private final Map<FlavorResource, Long> total = new HashMap<>();

    private final Map<String, Double> lendable = new HashMap<>();
    private int height;

    QuotaNode(QuotaSpec member, boolean isQueue, @Nullable QuotaNode parent, IntSupplier newCell) {
        this.member = member;
        this.newCell = newCell;
        this.isQueue = isQueue;
        this.parent = parent;
        if (parent != null) {
            parent.children.add(this);
        }
    }

    /** Call on a root once its tree is complete. */
    void sumUp() {
        member.quotas().forEach((item, allowance) -> total.put(item, allowance.nominal()));
        for (QuotaNode child : children) {
            child.sumUp();
            child.total.forEach((item, amount) -> total.merge(item, amount - child.kept(item), Usage::sum));
            height = Math.max(height, child.height + 1);
        }
    }

    public String name() {
        return member.name();
    }

    public boolean isQueue() {
        return isQueue;
    }

    double weight() {
        return member.weight();
    }

    /** Zero for a queue. */
    int height() {
        return height;
    }

    public @Nullable QuotaNode parent() {
        return parent;
    }

    public List<QuotaNode> children() {
        return children;
    }

    public QuotaNode root() {
        return parent == null ? this : parent.root();
    }

    /** Itself, then each cohort above it. */
    public List<QuotaNode> path() {
        List<QuotaNode> path = new ArrayList<>();
        for (QuotaNode step = this; step != null; step = step.parent) {
            path.add(step);
        }
        return path;
    }

    /** The part of its path that lies below the lowest cohort it shares with another queue. */
    public List<QuotaNode> branchFrom(QuotaNode other) {
        List<QuotaNode> shared = other.path();
        return path().stream().takeWhile(step -> !shared.contains(step)).toList();
    }

    public Stream<QuotaNode> queues() {
        return isQueue ? Stream.of(this) : children.stream().flatMap(QuotaNode::queues);
    }

    public Set<FlavorResource> items() {
        return total.keySet();
    }

    public long quota(FlavorResource item) {
        return total.getOrDefault(item, 0L);
    }

    private long kept(FlavorResource item) {
        return Math.max(0, quota(item) - allowance(item).lendingLimit());
    }

    public long potential(FlavorResource item) {
        return terms(item).potential();
    }

    /** Call only once the tree is summed up. */
    Terms terms(FlavorResource item) {
        Terms known = terms.get(item);
        if (known == null) {
            Terms above = parent == null ? null : parent.terms(item);
            long ceiling = Usage.sum(quota(item), allowance(item).borrowingLimit());
            long potential = above == null ? quota(item) : Math.min(ceiling, Usage.sum(kept(item), above.potential()));
            known = new Terms(newCell.getAsInt(), quota(item), kept(item), ceiling, potential, above);
            terms.put(item, known);
        }
        return known;
    }

    /** What its children could borrow of a resource, over all flavors. */
    double lendable(String resource) {
        return lendable.computeIfAbsent(
                resource,
                first -> root().items().stream()
                        .filter(item -> item.resource().equals(resource))
                        .mapToDouble(this::potential)
                        .sorted()
                        .sum());
    }

    private QuotaSpec.Limits allowance(FlavorResource item) {
        return member.quotas().getOrDefault(item, QuotaSpec.Limits.NONE);
    }
}
