package fairlead.manager.scheduler;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A ClusterQueue or a Cohort in its tree, with all that follows from quota alone, whatever is in use. */
final class Account {
    private final Member member;
    private final boolean isQueue;
    private final @Nullable Account parent;
    private final List<Account> children = new ArrayList<>();

    /** Its nominal quota, and what its children lend. */
    private final Map<FlavorResource, Long> total = new HashMap<>();

    private final Map<String, Double> lendable = new HashMap<>();
    private int height;

    Account(Member member, boolean isQueue, @Nullable Account parent) {
        this.member = member;
        this.isQueue = isQueue;
        this.parent = parent;
        if (parent != null) {
            parent.children.add(this);
        }
    }

    /** Call on a root once its tree is complete. */
    void sumUp() {
        member.quotas().forEach((item, allowance) -> total.put(item, allowance.nominal()));
        for (Account child : children) {
            child.sumUp();
            child.total.forEach((item, amount) -> total.merge(item, amount - child.kept(item), Usage::sum));
            height = Math.max(height, child.height + 1);
        }
    }

    String name() {
        return member.name();
    }

    boolean isQueue() {
        return isQueue;
    }

    double weight() {
        return member.weight();
    }

    /** Zero for a queue. */
    int height() {
        return height;
    }

    @Nullable
    Account parent() {
        return parent;
    }

    List<Account> children() {
        return children;
    }

    Account root() {
        return parent == null ? this : parent.root();
    }

    /** Itself, then each cohort above it. */
    List<Account> path() {
        List<Account> path = new ArrayList<>();
        for (Account step = this; step != null; step = step.parent) {
            path.add(step);
        }
        return path;
    }

    /** The part of its path that lies below the lowest cohort it shares with another queue. */
    List<Account> branchFrom(Account other) {
        List<Account> shared = other.path();
        return path().stream().takeWhile(step -> !shared.contains(step)).toList();
    }

    Stream<Account> queues() {
        return isQueue ? Stream.of(this) : children.stream().flatMap(Account::queues);
    }

    Set<FlavorResource> items() {
        return total.keySet();
    }

    long quota(FlavorResource item) {
        return total.getOrDefault(item, 0L);
    }

    /** The part of its quota that it never lends. */
    long kept(FlavorResource item) {
        return Math.max(0, quota(item) - allowance(item).lendingLimit());
    }

    /** The most that it may use, were the parent's quota endless. */
    long ceiling(FlavorResource item) {
        return Usage.sum(quota(item), allowance(item).borrowingLimit());
    }

    /** The most that it could use, were the whole tree idle. */
    long potential(FlavorResource item) {
        return parent == null ? quota(item) : Math.min(ceiling(item), Usage.sum(kept(item), parent.potential(item)));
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

    private Member.Allowance allowance(FlavorResource item) {
        return member.quotas().getOrDefault(item, Member.Allowance.NONE);
    }
}
