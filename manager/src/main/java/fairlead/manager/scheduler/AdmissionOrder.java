package fairlead.manager.scheduler;

import fairlead.manager.scheduler.placement.Plan;
import fairlead.manager.scheduler.placement.Prechecks;
import fairlead.manager.scheduler.queue.PendingQueues;
import fairlead.manager.scheduler.quota.QuotaNode;
import fairlead.manager.scheduler.quota.QuotaUsage;
import fairlead.manager.scheduler.quota.Share;
import fairlead.manager.scheduler.quota.Usage;
import fairlead.manager.scheduler.snapshot.Snapshot;
import fairlead.manager.scheduler.workload.PendingWorkload;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Keeps the heads of the queues during one cycle, and decides whose turn it is. */
final class AdmissionOrder {
    /**
     * The first workload of a queue that has a way to start.
     *
     * @param plan empty if the workload has only an estimate yet
     * @param version of the snapshot that the plan was made on
     */
    record Head(PendingQueues.Entry entry, Prechecks.Estimate estimate, Optional<Plan.Viable> plan, long version) {
        PendingWorkload workload() {
            return entry.workload();
        }
    }

    /** As in Kueue, a workload within its queue's nominal quota goes before one that borrows. */
    private static final Comparator<Head> CLASSIC =
            Comparator.comparingInt((Head head) -> head.estimate().borrowing()).thenComparing(Head::workload);

    private final Map<String, Head> byQueue = new HashMap<>();

    /** By root cohort. A turn changes the shares in its own tree alone, so the other trees keep their winners. */
    private final Map<QuotaNode, Optional<Head>> fairestByTree = new HashMap<>();

    boolean isEmpty() {
        return byQueue.isEmpty();
    }

    void add(Head head, Snapshot snapshot) {
        byQueue.put(head.workload().queue(), head);
        fairestByTree.remove(treeOf(head, snapshot));
    }

    /** Removes the head whose turn it is. There must be one. */
    Head takeNext(Snapshot snapshot) {
        QuotaUsage quota = snapshot.admitted().quota();
        Stream<Head> contenders = snapshot.config().sharesFairly()
                ? byQueue.values().stream()
                        .flatMap(head ->
                                fairestByTree
                                        .computeIfAbsent(treeOf(head, snapshot), root -> fairest(root, quota))
                                        .stream())
                : byQueue.values().stream();
        Head next = contenders.min(CLASSIC).orElseThrow();
        byQueue.remove(next.workload().queue());
        fairestByTree.remove(treeOf(next, snapshot));
        return next;
    }

    private static QuotaNode treeOf(Head head, Snapshot snapshot) {
        return snapshot.admitted().quota().queue(head.workload().queue()).root();
    }

    /** Each child puts its best head forward. The child that would have the lowest share with that head admitted wins. */
    private Optional<Head> fairest(QuotaNode node, QuotaUsage quota) {
        if (node.isQueue()) {
            return Optional.ofNullable(byQueue.get(node.name()));
        }
        record Entrant(Head head, boolean borrows, Share share) {}
        return node.children().stream()
                .flatMap(child -> fairest(child, quota).stream().map(head -> {
                    Usage usage = head.estimate().usage();
                    QuotaUsage after = quota.plus(head.workload().queue(), usage);
                    return new Entrant(head, after.borrows(child, usage.items()), after.share(child));
                }))
                .min(Comparator.comparing(Entrant::borrows)
                        .thenComparing(Entrant::share)
                        .thenComparing(entrant -> entrant.head().workload()))
                .map(Entrant::head);
    }
}
