package fairlead.manager.scheduler.snapshot;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.queue.PreemptionPolicy;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.QuotaNode;
import fairlead.manager.scheduler.quota.QuotaUsage;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import fairlead.manager.scheduler.workload.PendingWorkload;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/** What backfill means for one pending workload on one snapshot. */
public record Loans(Snapshot snapshot, PendingWorkload workload) {

    /** Whether the workload may use what is held, if it is admitted now. */
    public boolean mayUse(Nomination hold) {
        return hold.backfill().isPresent()
                && hold.backfill().get().admits(workload, snapshot.pending().now())
                && canBackfill();
    }

    /**
     * A growth is neither ended nor preempted apart from its workload. Admission checks may take any time, and no time limit
     * runs meanwhile.
     */
    public boolean canBackfill() {
        return workload.requirements().elasticity().growth().isEmpty()
                && (workload.hasQuota()
                        || snapshot.queue(workload.queue()).checks().others().isEmpty());
    }

    /** The holds that the workload {@link #mayUse}, by their places in {@link Nominations#lending}. */
    public BitSet usable() {
        List<Nomination> holds = snapshot.nominations().lending();
        BitSet usable = new BitSet(holds.size());
        for (int i = 0; i < holds.size(); i++) {
            usable.set(i, mayUse(holds.get(i)));
        }
        return usable;
    }

    /**
     * Quota that a hold has lent is still held, so a workload behind its owner may not get it by preempting. One that may
     * backfill too keeps its queue's right to reclaim.
     */
    public boolean spares(AdmittedWorkload running) {
        return quotaHold()
                .filter(hold -> hold.mayHaveLentTo(running))
                .filter(hold -> running.usesAnyOf(hold.assignment().usage().items()))
                .filter(hold -> running.queue().equals(workload.queue()) || !mayUse(hold))
                .isPresent();
    }

    /** The owners of the holds that the workload {@link #mayReclaimFrom}. */
    public List<ObjectKey> holdsThatGiveWay() {
        if (snapshot.nominations().all().isEmpty()) {
            return List.of();
        }
        return snapshot.admitted().quota().queue(workload.queue()).root().queues().stream()
                .flatMap(queue -> snapshot.nominations().in(queue.name()).hold().stream())
                .filter(this::mayReclaimFrom)
                .map(Nomination::key)
                .toList();
    }

    /** Having waited gives no right to what other queues lend, so a borrower's nodes are not kept from a queue that reclaims. */
    boolean mayReclaimFrom(Nomination hold) {
        QuotaUsage quota = snapshot.admitted().quota();
        QuotaNode own = quota.queue(workload.queue());
        QuotaNode other = quota.queue(hold.queue());
        return !own.equals(other)
                && own.root().equals(other.root())
                && snapshot.queue(own.name()).preemption().reclaimWithinCohort() != PreemptionPolicy.Reach.NOBODY
                && !hold.usage().isWithin(item -> other.quota(item) - quota.used(other, item));
    }

    /** The hold in the workload's own queue, if that has lent quota which its owner lacks. */
    public Optional<Nomination> quotaHold() {
        return ownQueuesHold()
                .filter(hold -> hold.backfill().filter(Backfill::lacksQuota).isPresent());
    }

    /** The owner of a hold may reclaim only while its queue borrows none of what it asks for, so others must leave it that. */
    boolean mustNotBorrow(FlavorResource item) {
        return ownQueuesHold()
                .filter(hold -> hold.assignment().usage().items().contains(item) && !mayUse(hold))
                .flatMap(Nomination::backfill)
                .filter(terms -> terms.victims().anyToReclaim(snapshot.admitted()))
                .isPresent();
    }

    private Optional<Nomination> ownQueuesHold() {
        return snapshot.nominations().in(workload.queue()).hold().filter(hold -> hold.binds(workload));
    }
}
