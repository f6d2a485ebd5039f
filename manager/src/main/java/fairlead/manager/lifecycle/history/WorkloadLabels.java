package fairlead.manager.lifecycle.history;

import fairlead.api.kube.ObjectKey;
import fairlead.api.kueue.workload.WorkloadSpec;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.WorkloadSource;
import fairlead.manager.scheduler.quota.Destination;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The names under which a workload is logged and counted. A name that the workload does not have is an empty label.
 *
 * @param title the job's kind and key, or the Workload's if the job cannot be seen
 */
public record WorkloadLabels(
        String title,
        ObjectKey workload,
        String job,
        String kind,
        ObjectKey localQueue,
        String clusterQueue,
        Destination destination,
        String priorityClass,
        int attempt) {

    public static WorkloadLabels of(WorkloadSource source, HubWorkload workload) {
        Optional<HubJob> job = source.visibleJob();
        WorkloadSpec.PriorityClassRef priority = workload.spec().priorityClassRef();
        return new WorkloadLabels(
                job.map(HubJob::toString).orElse("Workload " + workload.meta().key()),
                workload.meta().key(),
                job.map(visible -> visible.meta().name()).orElse(""),
                job.map(visible -> visible.kind().type().kind()).orElse(""),
                workload.localQueue(),
                workload.admission() == null ? "" : workload.admission().clusterQueue(),
                workload.destination(),
                priority == null ? "" : Objects.requireNonNullElse(priority.name(), ""),
                workload.attempt().number());
    }

    public String cluster() {
        return destination.worker().orElse("");
    }

    public boolean isPlaced() {
        return !(destination instanceof Destination.Undecided);
    }

    /** The fields of a structured log record about the workload. */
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
        fields.put("cluster", cluster());
        fields.put("attempt", attempt);
        fields.values().removeIf(""::equals);
        return fields;
    }
}
