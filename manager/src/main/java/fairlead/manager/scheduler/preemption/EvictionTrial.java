package fairlead.manager.scheduler.preemption;

import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.QuotaNode;
import fairlead.manager.scheduler.quota.QuotaUsage;
import fairlead.manager.scheduler.quota.Usage;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** One try at making way for a job. Its ledger has the job admitted already, and the victims so far gone. */
final class EvictionTrial {
    final QuotaUsage ledger;
    final QuotaNode queue;
    final Usage usage;

    /** What the job is short of; all that it uses, if it is only short of room. */
    final Set<FlavorResource> contested;

    private final boolean needsQuota;
    private final Predicate<List<AdmittedWorkload>> hasRoomWithout;
    private final List<Victim> victims = new ArrayList<>();

    EvictionTrial(
            QuotaUsage before,
            QuotaNode queue,
            Usage usage,
            Set<FlavorResource> lacking,
            Predicate<List<AdmittedWorkload>> hasRoomWithout) {
        this.ledger = before.fork();
        this.queue = queue;
        this.usage = usage;
        this.needsQuota = !lacking.isEmpty();
        this.contested = needsQuota ? lacking : usage.items();
        this.hasRoomWithout = hasRoomWithout;
        ledger.add(queue.name(), usage);
    }

    void evict(AdmittedWorkload holder, Victim.Reason ground) {
        victims.add(new Victim(holder, ground));
        ledger.remove(holder.queue(), holder.usage());
    }

    boolean fits() {
        return (!needsQuota || contested.stream().allMatch(item -> ledger.available(queue, item) >= 0))
                && hasRoomWithout.test(victims.stream().map(Victim::holder).toList());
    }

    /** Whether a queue or a cohort borrows any of what both the job and this holder want. */
    boolean borrowsFor(QuotaNode account, AdmittedWorkload holder) {
        return ledger.borrows(
                account,
                holder.usage().items().stream().filter(contested::contains).toList());
    }

    boolean borrows() {
        return ledger.borrows(queue, usage.items());
    }

    /**
     * Call once the job fits. Spares every victim that it turns out not to need, the least expendable first.
     *
     * @param forbidsBorrowing whether the job's queue has a right to a victim only while it does not borrow
     */
    List<Victim> neededVictims(Predicate<Victim> forbidsBorrowing) {
        for (int i = victims.size() - 1; i >= 0; i--) {
            Victim spared = victims.remove(i);
            ledger.add(spared.holder().queue(), spared.holder().usage());
            if ((borrows() && victims.stream().anyMatch(forbidsBorrowing)) || !fits()) {
                victims.add(i, spared);
                ledger.remove(spared.holder().queue(), spared.holder().usage());
            } else if (forbidsBorrowing.test(spared) && victims.stream().noneMatch(forbidsBorrowing)) {
                // Those that were kept only to stay within the quota get another chance.
                i = victims.size();
            }
        }
        return List.copyOf(victims);
    }
}
