package fairlead.manager.lifecycle.history;

import fairlead.api.kube.ObjectKey;
import fairlead.api.kueue.workload.WorkloadSpec;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The names under which a workload is logged and counted. Those that it does not have are empty.
 *
 * @param isPlaced whether it has a cluster, or runs on the hub
 * @param title its job's kind and key, or else its own
 */
public record WorkloadLabels(
        String title,
        ObjectKey workload,
        String job,
        String kind,
        ObjectKey localQueue,
        String clusterQueue,
        String cluster,
        boolean isPlaced,
        String priorityClass,
        int attempt) {

    public static WorkloadLabels of(@Nullable HubJob job, HubWorkload workload) {
        WorkloadSpec.PriorityClassRef priority = workload.spec().priorityClassRef();
        return new WorkloadLabels(
                job == null ? "Workload " + workload.meta().key() : job.toString(),
                workload.meta().key(),
                job == null ? "" : job.meta().name(),
                job == null ? "" : job.kind().type().kind(),
                workload.localQueue(),
                workload.admission() == null ? "" : workload.admission().clusterQueue(),
                workload.cluster(),
                workload.admission() != null && !workload.admission().awaitsChecks(),
                priority == null ? "" : Objects.requireNonNullElse(priority.name(), ""),
                workload.attempt().number());
    }

    /** The fields of a log record about it. */
    public Map<String, Object> fields(String decision, String reason) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("decision", decision);
        fields.put("reason", reason);
        fields.put("namespace", workload.namespace());
        fields.put("kind", kind);
        fields.put("job", job);
        fields.put("workload", workload.name());
        fields.put("localQueue", localQueue.name());
        fields.put("clusterQueue", clusterQueue);
        fields.put("cluster", cluster);
        fields.put("attempt", attempt);
        fields.values().removeIf(""::equals);
        return fields;
    }
}
