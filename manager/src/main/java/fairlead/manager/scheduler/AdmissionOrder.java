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
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;

/** Decides whose turn it is, when workloads of several queues could start. */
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

    private AdmissionOrder() {}

    /** Takes one head or more, by the name of their queue. */
    static Head next(Map<String, Head> heads, Snapshot snapshot) {
        if (!snapshot.config().sharesFairly()) {
            return Collections.min(heads.values(), CLASSIC);
        }
        QuotaUsage quota = snapshot.admitted().quota();
        return heads.keySet().stream()
                .map(queue -> quota.queue(queue).root())
                .distinct()
                .flatMap(root -> fairest(root, heads, quota).stream())
                .min(CLASSIC)
                .orElseThrow();
    }

    /** Each child puts its best head forward. The child that would have the lowest share with that head admitted wins. */
    private static Optional<Head> fairest(QuotaNode node, Map<String, Head> heads, QuotaUsage quota) {
        if (node.isQueue()) {
            return Optional.ofNullable(heads.get(node.name()));
        }
        record Entrant(Head head, boolean borrows, Share share) {}
        return node.children().stream()
                .flatMap(child -> fairest(child, heads, quota).stream().map(head -> {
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
