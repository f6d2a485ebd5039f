package fairlead.manager.scheduler;

import fairlead.manager.scheduler.placement.Plan;
import fairlead.manager.scheduler.queue.SchedulerConfig;
import fairlead.manager.scheduler.quota.QuotaNode;
import fairlead.manager.scheduler.quota.QuotaUsage;
import fairlead.manager.scheduler.quota.Share;
import fairlead.manager.scheduler.quota.Usage;
import fairlead.manager.scheduler.workload.PendingWorkload;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;

/** Decides whose turn it is, when jobs of several queues could start. */
final class AdmissionOrder {
    /** The first job of a queue that has a way to start. */
    record Head(PendingWorkload applicant, Plan.Viable plan) {}

    /** As in Kueue, a job within its queue's nominal quota goes before one that borrows. */
    private static final Comparator<Head> CLASSIC =
            Comparator.comparingInt((Head head) -> head.plan().borrowing()).thenComparing(Head::applicant);

    private AdmissionOrder() {}

    /** Takes one head or more, by the name of their queue. */
    static Head next(Map<String, Head> heads, QuotaUsage ledger, SchedulerConfig rules) {
        if (!rules.sharesFairly()) {
            return Collections.min(heads.values(), CLASSIC);
        }
        return heads.keySet().stream()
                .map(queue -> ledger.queue(queue).root())
                .distinct()
                .flatMap(root -> fairest(root, heads, ledger).stream())
                .min(CLASSIC)
                .orElseThrow();
    }

    /** Each child puts its best job forward, and the one that would have the lowest share with that job running wins. */
    private static Optional<Head> fairest(QuotaNode account, Map<String, Head> heads, QuotaUsage ledger) {
        if (account.isQueue()) {
            return Optional.ofNullable(heads.get(account.name()));
        }
        record Entrant(Head head, boolean borrows, Share share) {}
        return account.children().stream()
                .flatMap(child -> fairest(child, heads, ledger).stream().map(head -> {
                    Usage usage = head.plan().choice().usage();
                    QuotaUsage after = ledger.fork();
                    after.add(head.applicant().queue(), usage);
                    return new Entrant(head, after.borrows(child, usage.items()), after.share(child));
                }))
                .min(Comparator.comparing(Entrant::borrows)
                        .thenComparing(Entrant::share)
                        .thenComparing(entrant -> entrant.head().applicant()))
                .map(Entrant::head);
    }
}
