package fairlead.manager.core.status;

import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.quota.QuotaTrees;
import fairlead.manager.scheduler.quota.QuotaUsage;
import fairlead.manager.scheduler.quota.Usage;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;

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

    /** The quota trees with each ClusterQueue's reservations, from which shares and borrowing follow. */
    public static QuotaUsage usage(QuotaTrees trees, Function<String, Usage> reserved) {
        QuotaUsage usage = trees.open();
        trees.queues().forEach(queue -> usage.add(queue.name(), reserved.apply(queue.name())));
        return usage;
    }
}
