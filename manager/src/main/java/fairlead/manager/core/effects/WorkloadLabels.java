package fairlead.manager.core.effects;

import fairlead.api.kube.ObjectKey;
import fairlead.api.kueue.workload.WorkloadSpec;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.WorkloadSource;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** The names under which a workload is logged and counted. A name that the workload does not have is an empty label. */
public record WorkloadLabels(WorkloadSource source, HubWorkload workload) {
    public String kind() {
        return source.visibleJob().map(job -> job.kind().type().kind()).orElse("");
    }

    public ObjectKey localQueue() {
        return workload.localQueue();
    }

    public String clusterQueue() {
        return workload.admission() == null ? "" : workload.admission().clusterQueue();
    }

    public String priorityClass() {
        WorkloadSpec.PriorityClassRef priority = workload.spec().priorityClassRef();
        return priority == null ? "" : Objects.requireNonNullElse(priority.name(), "");
    }

    /** A line for the log that starts with the job's kind and key, or with the Workload's if the job cannot be seen. */
    public Effect.Log log(String decision, String reason, String text) {
        String title = source.visibleJob()
                .map(HubJob::toString)
                .orElse("Workload " + workload.meta().key());
        return new Effect.Log(title + ": " + text, fields(decision, reason));
    }

    /** The fields of a structured log record about the workload. */
    public Map<String, Object> fields(String decision, String reason) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("decision", decision);
        fields.put("reason", reason);
        fields.put("namespace", workload.meta().key().namespace());
        fields.put("kind", kind());
        fields.put("job", source.visibleJob().map(job -> job.meta().name()).orElse(""));
        fields.put("workload", workload.meta().name());
        fields.put("localQueue", workload.localQueue().name());
        fields.put("clusterQueue", clusterQueue());
        fields.put("cluster", workload.worker().orElse(""));
        fields.put("attempt", workload.attempt().number());
        fields.values().removeIf(""::equals);
        return fields;
    }
}
