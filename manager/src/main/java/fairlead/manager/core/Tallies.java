package fairlead.manager.core;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.lifecycle.HubWorkload;
import fairlead.manager.queues.Catalog;
import fairlead.manager.scheduler.Admission;
import fairlead.manager.scheduler.Usage;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** How many workloads wait and run in each queue, and the quota they use. */
record Tallies(Map<ObjectKey, Tally> byQueue, Tally total) {
    record Tally(int pending, int admitted, Usage usage) {
        static final Tally ZERO = new Tally(0, 0, Usage.NONE);

        Tally plus(Tally other) {
            return new Tally(pending + other.pending, admitted + other.admitted, usage.plus(other.usage));
        }
    }

    static Tallies of(Stream<HubWorkload> workloads, Catalog catalog) {
        Map<ObjectKey, Tally> byQueue = new HashMap<>();
        Tally total = Tally.ZERO;
        for (HubWorkload workload : workloads.filter(each -> !each.isFinished()).toList()) {
            Admission admission = workload.admission();
            Tally one = admission == null
                    ? new Tally(workload.isActive() ? 1 : 0, 0, Usage.NONE)
                    : new Tally(0, 1, admission.usage());
            String clusterQueue =
                    admission == null ? catalog.clusterQueueOf(workload.localQueue()) : admission.clusterQueue();
            byQueue.merge(workload.localQueue(), one, Tally::plus);
            byQueue.merge(ObjectKey.cluster(clusterQueue), one, Tally::plus);
            total = total.plus(one);
        }
        return new Tallies(byQueue, total);
    }

    /** Of a LocalQueue or, for a key without a namespace, of a ClusterQueue. */
    Tally of(ObjectKey queue) {
        return byQueue.getOrDefault(queue, Tally.ZERO);
    }
}
