package fairlead.cli.command.jobs;

import fairlead.api.kube.ObjectKey;
import fairlead.cli.client.ClusterClient;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.JobSummary;
import fairlead.cli.client.Types;
import fairlead.cli.limits.CliLimits;
import fairlead.runtime.kube.ApiPath;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import tools.jackson.databind.JsonNode;

/** Each waiting job's place in its ClusterQueue, as far as Kueue's visibility API tells the caller. */
final class QueuePositions {

    private final Map<ObjectKey, Integer> byWorkload = new HashMap<>();
    private String whyMissing = "";

    /** Asks by LocalQueue, because that needs no rights beyond the jobs' namespace. */
    QueuePositions(ClusterClient hub, Collection<JobSummary> jobs) {
        List<ObjectKey> queues = jobs.stream()
                .filter(job ->
                        job.state() == JobSummary.State.WAITING && !job.queue().isEmpty())
                .map(job -> new ObjectKey(job.workload().namespace(), job.queue()))
                .distinct()
                .toList();
        for (ObjectKey queue : queues) {
            try {
                JsonNode pending = hub.get(ApiPath.of(Types.VISIBLE_LOCAL_QUEUE, queue)
                        .sub("pendingworkloads")
                        .with("limit", CliLimits.MAX_PENDING_WORKLOADS));
                pending.path("items")
                        .forEach(item -> byWorkload.put(
                                ObjectKey.of(item),
                                item.path("positionInClusterQueue").asInt(0) + 1));
            } catch (CommandException e) {
                // A queue that does not exist has no pending jobs. Any other failure would repeat for every queue.
                if (!e.isNotFound()) {
                    whyMissing = e.getMessage();
                    break;
                }
            }
        }
    }

    /** Counted from 1. */
    OptionalInt of(JobSummary job) {
        Integer place = job.state() == JobSummary.State.WAITING ? byWorkload.get(job.workload()) : null;
        return place == null ? OptionalInt.empty() : OptionalInt.of(place);
    }

    /** Why places are missing, or nothing. */
    String whyMissing() {
        return whyMissing;
    }
}
