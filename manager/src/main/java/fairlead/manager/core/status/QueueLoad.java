package fairlead.manager.core.status;

import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.quota.Usage;
import java.time.Duration;
import java.util.Map;

/**
 * The unfinished workloads of a ClusterQueue or LocalQueue at one moment.
 *
 * @param pendingByReason by the reason of their QuotaReserved condition
 * @param requested what the pending workloads ask for
 * @param reserving the workloads that hold quota, which include the admitted ones
 */
public record QueueLoad(
        Map<String, Integer> pendingByReason,
        Resources requested,
        Duration longestWait,
        int reserving,
        int admitted,
        Usage reserved,
        Usage used) {

    public int pending() {
        return pendingByReason.values().stream().mapToInt(Integer::intValue).sum();
    }
}
