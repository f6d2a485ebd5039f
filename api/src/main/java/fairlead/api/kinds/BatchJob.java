package fairlead.api.kinds;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.ResourceType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The batch/v1 Job. */
final class BatchJob implements JobKind {
    private static final ResourceType TYPE = new ResourceType("batch", "v1", "jobs", "Job");
    private static final String POD_SET = "main";
    private static final JsonPointer TEMPLATE = JsonPointer.compile("/spec/template");
    private static final JsonPointer SUSPEND = JsonPointer.compile("/spec/suspend");
    private static final JsonPointer MANAGED_BY = JsonPointer.compile("/spec/managedBy");
    private static final JsonPointer TTL = JsonPointer.compile("/spec/ttlSecondsAfterFinished");
    private static final List<String> GENERATED_LABELS =
            List.of("controller-uid", "batch.kubernetes.io/controller-uid", "job-name", "batch.kubernetes.io/job-name");

    @Override
    public ResourceType type() {
        return TYPE;
    }

    @Override
    public String name() {
        return "batch/job";
    }

    @Override
    public List<Template> templates(JsonNode job) {
        int count = Math.min(
                job.at("/spec/parallelism").asInt(1),
                job.at("/spec/completions").asInt(Integer.MAX_VALUE));
        return List.of(new Template(POD_SET, count, TEMPLATE));
    }

    @Override
    public JsonPointer suspendPath() {
        return SUSPEND;
    }

    @Override
    public JsonPointer managedByPath() {
        return MANAGED_BY;
    }

    @Override
    public String ownController() {
        return "kubernetes.io/job-controller";
    }

    /** A TTL on the copy could delete it before its last status is read. */
    @Override
    public List<JsonPointer> hubOnlyPaths() {
        return List.of(TTL);
    }

    @Override
    public void stripGenerated(ObjectNode copy) {
        if (copy.at("/spec/manualSelector").asBoolean(false)) {
            return;
        }
        copy.withObjectProperty("spec").remove("selector");
        copy.withObject("/metadata/labels").remove(GENERATED_LABELS);
        copy.withObject("/spec/template/metadata/labels").remove(GENERATED_LABELS);
    }

    @Override
    public Optional<Outcome> outcome(JsonNode job) {
        Conditions conditions = Conditions.of(job.path("status"));
        return Stream.of(BatchJobStatus.COMPLETE, BatchJobStatus.FAILED)
                .filter(conditions::isTrue)
                .findFirst()
                .map(type -> new Outcome(type.equals(BatchJobStatus.COMPLETE), conditions.message(type)));
    }

    @Override
    public boolean hasProgress(JsonNode job) {
        return succeeded(job) > 0 || job.at("/status/failed").asInt(0) > 0;
    }

    @Override
    public Map<String, Integer> podsNeeded(JsonNode job) {
        int parallelism = job.at("/spec/parallelism").asInt(1);
        JsonNode completions = job.at("/spec/completions");
        if (Json.isAbsent(completions)) {
            // A work queue: after the first success no new pod starts.
            return Map.of(POD_SET, succeeded(job) > 0 ? 0 : parallelism);
        }
        return Map.of(POD_SET, Math.max(0, Math.min(parallelism, completions.asInt() - succeeded(job))));
    }

    private static int succeeded(JsonNode job) {
        return job.at("/status/succeeded").asInt(0)
                + job.at("/status/uncountedTerminatedPods/succeeded").size();
    }

    @Override
    public ObjectNode mirroredStatus(JsonNode hubJob, JsonNode copyStatus, Instant now) {
        return BatchJobStatus.mirrored(hubJob.path("status"), copyStatus, now);
    }

    @Override
    public ObjectNode idleStatus(JsonNode hubJob, Instant now) {
        return BatchJobStatus.idle(hubJob.path("status"), now);
    }
}
