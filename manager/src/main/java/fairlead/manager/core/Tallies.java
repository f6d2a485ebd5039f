package fairlead.manager.core;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.lifecycle.HubWorkload;
import fairlead.manager.queues.Catalog;
import fairlead.manager.scheduler.Admission;
import fairlead.manager.scheduler.Usage;
import java.util.HashMap;
import java.util.Map;

/**
 * How many workloads wait and run in each queue, and the quota they use.
 *
 * @param byCluster how many have a copy on each worker, or may be about to
 */
record Tallies(Map<ObjectKey, Tally> byQueue, Map<String, Integer> byCluster, Tally total) {
    static final Tallies NONE = new Tallies(Map.of(), Map.of(), Tally.ZERO);

    /** Those that reserve include the admitted. */
    record Tally(int pending, int reserving, int admitted, Usage reserved, Usage used) {
        static final Tally ZERO = new Tally(0, 0, 0, Usage.NONE, Usage.NONE);

        static Tally of(HubWorkload workload) {
            Admission held = workload.held().orElse(null);
            if (held == null) {
                return new Tally(workload.isActive() ? 1 : 0, 0, 0, Usage.NONE, Usage.NONE);
            }
            Usage usage = held.usage();
            return held.awaitsChecks() ? new Tally(0, 1, 0, usage, Usage.NONE) : new Tally(0, 1, 1, usage, usage);
        }

        Tally plus(Tally other) {
            return new Tally(
                    pending + other.pending,
                    reserving + other.reserving,
                    admitted + other.admitted,
                    reserved.plus(other.reserved),
                    used.plus(other.used));
        }
    }

    static Tallies of(Entries entries, Catalog catalog) {
        Map<ObjectKey, Tally> byQueue = new HashMap<>();
        Map<String, Integer> byCluster = new HashMap<>();
        entries.occupiedClusters().forEach(cluster -> byCluster.merge(cluster, 1, Integer::sum));
        Tally total = Tally.ZERO;
        for (HubWorkload workload :
                entries.workloads().filter(each -> !each.isFinished()).toList()) {
            Admission admission = workload.admission();
            Tally one = Tally.of(workload);
            String clusterQueue =
                    admission == null ? catalog.clusterQueueOf(workload.localQueue()) : admission.clusterQueue();
            byQueue.merge(workload.localQueue(), one, Tally::plus);
            byQueue.merge(ObjectKey.cluster(clusterQueue), one, Tally::plus);
            total = total.plus(one);
        }
        return new Tallies(byQueue, byCluster, total);
    }

    /** Of a LocalQueue or, for a key without a namespace, of a ClusterQueue. */
    Tally of(ObjectKey queue) {
        return byQueue.getOrDefault(queue, Tally.ZERO);
    }
}
