package fairlead.manager.scheduler.workload;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.quota.QuotaTrees;
import fairlead.manager.scheduler.quota.QuotaUsage;
import java.util.Map;
import java.util.Optional;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.TreePSet;

/** Every workload that holds quota, and the quota that they use together. Immutable. */
public final class AdmittedWorkloads {
    public static final AdmittedWorkloads NONE = new AdmittedWorkloads(
            HashTreePMap.empty(), HashTreePMap.empty(), TreePSet.empty(), QuotaTrees.NONE, QuotaTrees.NONE.unused());

    private final PMap<ObjectKey, AdmittedWorkload> byKey;
    private final PMap<String, QueueWorkloads> byQueue;
    private final TreePSet<ObjectKey> starting;
    private final QuotaTrees trees;
    private final QuotaUsage quota;

    private AdmittedWorkloads(
            PMap<ObjectKey, AdmittedWorkload> byKey,
            PMap<String, QueueWorkloads> byQueue,
            TreePSet<ObjectKey> starting,
            QuotaTrees trees,
            QuotaUsage quota) {
        this.byKey = byKey;
        this.byQueue = byQueue;
        this.starting = starting;
        this.trees = trees;
        this.quota = quota;
    }

    /** Returns this very object if the trees are the same. */
    public AdmittedWorkloads withTrees(QuotaTrees latest) {
        return latest.equals(trees)
                ? this
                : new AdmittedWorkloads(byKey, byQueue, starting, latest, count(byQueue, latest));
    }

    public AdmittedWorkloads plus(AdmittedWorkload workload) {
        return new AdmittedWorkloads(
                byKey.plus(workload.key(), workload),
                byQueue.plus(workload.queue(), in(workload.queue()).changed(workload, true)),
                isStarting(workload) ? starting.plus(workload.key()) : starting,
                trees,
                quota.plus(workload.queue(), workload.usage()));
    }

    public AdmittedWorkloads minus(AdmittedWorkload workload) {
        QueueWorkloads others = in(workload.queue()).changed(workload, false);
        PMap<String, QueueWorkloads> queues =
                others.isEmpty() ? byQueue.minus(workload.queue()) : byQueue.plus(workload.queue(), others);
        return new AdmittedWorkloads(
                byKey.minus(workload.key()),
                queues,
                isStarting(workload) ? starting.minus(workload.key()) : starting,
                trees,
                quota.isSaturated() ? count(queues, trees) : quota.minus(workload.queue(), workload.usage()));
    }

    public QuotaTrees trees() {
        return trees;
    }

    public QuotaUsage quota() {
        return quota;
    }

    public Optional<AdmittedWorkload> get(ObjectKey key) {
        return Optional.ofNullable(byKey.get(key));
    }

    public QueueWorkloads in(String queue) {
        return byQueue.getOrDefault(queue, QueueWorkloads.NONE);
    }

    /** An admitted workload whose pods are not all ready. */
    public Optional<ObjectKey> anyStarting() {
        return starting.isEmpty() ? Optional.empty() : Optional.of(starting.first());
    }

    private static boolean isStarting(AdmittedWorkload workload) {
        return workload.occupancy().state() == Occupancy.State.STARTING
                && !workload.admission().awaitsChecks();
    }

    private static QuotaUsage count(Map<String, QueueWorkloads> byQueue, QuotaTrees trees) {
        QuotaUsage quota = trees.unused();
        for (Map.Entry<String, QueueWorkloads> queue : byQueue.entrySet()) {
            quota = quota.plus(queue.getKey(), queue.getValue().usage());
        }
        return quota;
    }
}
