package fairlead.manager.scheduler.quota;

import fairlead.manager.scheduler.memo.Lazy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A ClusterQueue or a Cohort in its tree, with all that follows from its quota alone, whatever is in use. */
public final class QuotaNode {
    /**
     * The node's limits for one resource of one flavor.
     *
     * @param row with {@code cell}, where a {@link QuotaUsage} keeps the amount in use
     * @param guaranteed the part of the quota that the node never lends
     * @param ceiling the most that the node may use if its parent's quota were endless
     * @param potential the most that the node could use if the whole tree were idle
     */
    record Terms(
            int row,
            int cell,
            long quota,
            long guaranteed,
            long ceiling,
            long potential,
            @Nullable Terms parent) {}

    /** One resource over all flavors, and how much of it the node's parent can lend. */
    record Borrowable(List<Terms> flavors, double lendable) {}

    /** A usage in one queue, laid out for a caller that checks it again and again. */
    public static final class Request {
        final Terms[] terms;
        final long[] amounts;

        public Request(QuotaNode queue, Usage usage) {
            terms = usage.items().stream().map(queue::terms).toArray(Terms[]::new);
            amounts = usage.items().stream().mapToLong(usage::get).toArray();
        }
    }

    private final QuotaSpec spec;
    private final int row;
    private final boolean isQueue;
    private final @Nullable QuotaNode parent;
    private final List<QuotaNode> path;
    private final List<QuotaNode> children = new ArrayList<>();

    /** The node's nominal quota, plus what its children lend. */
    private final Map<FlavorResource, Long> subtreeQuota = new HashMap<>();

    private int height;

    // An admitted workload may use a flavor that no queue has any more, so cells are given out on demand.
    private final Map<FlavorResource, Terms> terms = new ConcurrentHashMap<>();
    private final AtomicInteger cells = new AtomicInteger();
    private final Lazy<List<QuotaNode>> queues = new Lazy<>(this::findQueues);
    private final Lazy<List<Borrowable>> borrowable = new Lazy<>(this::findBorrowable);

    /** Only {@link QuotaTrees} builds nodes, and it hands out none before the tree is whole and summed up. */
    QuotaNode(QuotaSpec spec, int row, boolean isQueue, @Nullable QuotaNode parent) {
        this.spec = spec;
        this.row = row;
        this.isQueue = isQueue;
        this.parent = parent;
        this.path = Stream.concat(Stream.of(this), parent == null ? Stream.empty() : parent.path.stream())
                .toList();
        if (parent != null) {
            parent.children.add(this);
        }
    }

    void sumUp() {
        spec.quotas().forEach((item, limits) -> subtreeQuota.put(item, limits.nominal()));
        for (QuotaNode child : children) {
            child.sumUp();
            child.subtreeQuota.forEach(
                    (item, amount) -> subtreeQuota.merge(item, amount - child.guaranteed(item), Usage::sum));
            height = Math.max(height, child.height + 1);
        }
    }

    public String name() {
        return spec.name();
    }

    public boolean isQueue() {
        return isQueue;
    }

    double weight() {
        return spec.weight();
    }

    /** Zero for a queue. */
    int height() {
        return height;
    }

    public @Nullable QuotaNode parent() {
        return parent;
    }

    public List<QuotaNode> children() {
        return Collections.unmodifiableList(children);
    }

    public QuotaNode root() {
        return parent == null ? this : parent.root();
    }

    /** This node, then each cohort above it. */
    public List<QuotaNode> path() {
        return path;
    }

    /** The part of this node's path that lies below the lowest cohort it shares with another queue. */
    public List<QuotaNode> branchFrom(QuotaNode other) {
        int below = 0;
        while (below < path.size() && !other.path.contains(path.get(below))) {
            below++;
        }
        return path.subList(0, below);
    }

    /** The ClusterQueues at or below this node. */
    public List<QuotaNode> queues() {
        return queues.get();
    }

    public Set<FlavorResource> items() {
        return Collections.unmodifiableSet(subtreeQuota.keySet());
    }

    public long quota(FlavorResource item) {
        return subtreeQuota.getOrDefault(item, 0L);
    }

    /** The most that this node could use, borrowing included, if the whole tree were idle. */
    public long potential(FlavorResource item) {
        return terms(item).potential();
    }

    Terms terms(FlavorResource item) {
        Terms known = terms.get(item);
        return known != null ? known : terms.computeIfAbsent(item, this::findTerms);
    }

    List<Borrowable> borrowable() {
        return borrowable.get();
    }

    private Terms findTerms(FlavorResource item) {
        Terms above = parent == null ? null : parent.terms(item);
        long ceiling = Usage.sum(quota(item), limits(item).borrowingLimit());
        long potential =
                above == null ? quota(item) : Math.min(ceiling, Usage.sum(guaranteed(item), above.potential()));
        return new Terms(row, cells.getAndIncrement(), quota(item), guaranteed(item), ceiling, potential, above);
    }

    private List<QuotaNode> findQueues() {
        return isQueue
                ? List.of(this)
                : children.stream().flatMap(child -> child.queues().stream()).toList();
    }

    private List<Borrowable> findBorrowable() {
        QuotaNode lender = parent;
        if (lender == null) {
            return List.of();
        }
        return root().items().stream().collect(Collectors.groupingBy(FlavorResource::resource)).values().stream()
                .map(flavors -> new Borrowable(
                        flavors.stream()
                                .filter(subtreeQuota::containsKey)
                                .map(this::terms)
                                .toList(),
                        flavors.stream().mapToDouble(lender::potential).sorted().sum()))
                .filter(resource -> resource.lendable() > 0)
                .toList();
    }

    private long guaranteed(FlavorResource item) {
        return Math.max(0, quota(item) - limits(item).lendingLimit());
    }

    private QuotaSpec.Limits limits(FlavorResource item) {
        return spec.quotas().getOrDefault(item, QuotaSpec.Limits.NONE);
    }
}
