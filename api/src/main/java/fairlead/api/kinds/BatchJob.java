package fairlead.api.kinds;

import fairlead.api.Counts;
import fairlead.api.Json;
import fairlead.api.Names;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The batch/v1 Job, whose API server generates selectors and validates every status. */
final class BatchJob extends JobKind {
    private static final String POD_SET = "main";
    private static final List<String> GENERATED_LABELS =
            List.of("controller-uid", "batch.kubernetes.io/controller-uid", "job-name", "batch.kubernetes.io/job-name");

    BatchJob(KindDescription description) {
        super(description);
    }

    @Override
    public boolean isReady(JsonNode job) {
        int up = job.at("/status/ready").asInt(0) + succeeded(job);
        return up > 0
                && up
                        >= Math.min(
                                job.at("/spec/parallelism").asInt(1),
                                job.at("/spec/completions").asInt(Integer.MAX_VALUE));
    }

    @Override
    public boolean tellsReadiness() {
        return true;
    }

    @Override
    public OptionalInt minCount(JsonNode job) {
        String text = annotation(job, Names.MIN_PARALLELISM_ANNOTATION);
        int count = Math.min(
                job.at("/spec/parallelism").asInt(1),
                job.at("/spec/completions").asInt(Integer.MAX_VALUE));
        int fewest =
                text.isEmpty() ? count : Counts.positive("The annotation " + Names.MIN_PARALLELISM_ANNOTATION, text);
        return fewest < count ? OptionalInt.of(fewest) : OptionalInt.empty();
    }

    @Override
    public ObjectNode resized(ObjectNode job, int count) {
        ObjectNode resized = job.deepCopy();
        ObjectNode spec = resized.withObjectProperty("spec").put("parallelism", count);
        if (Boolean.parseBoolean(annotation(job, Names.EQUAL_COMPLETIONS_ANNOTATION))) {
            spec.put("completions", count);
        }
        return resized;
    }

    @Override
    public Map<String, Integer> reclaimable(JsonNode job, Map<String, Integer> admitted) {
        int pods = admitted.getOrDefault(POD_SET, 0);
        int left = Math.max(0, job.at("/spec/completions").asInt(pods) - succeeded(job));
        return left < pods ? Map.of(POD_SET, pods - left) : Map.of();
    }

    @Override
    public boolean hasProgress(JsonNode job) {
        return succeeded(job) > 0 || job.at("/status/failed").asInt(0) > 0;
    }

    @Override
    public Map<String, Integer> podsNeeded(JsonNode job, Map<String, Integer> admitted) {
        int parallelism = job.at("/spec/parallelism").asInt(1);
        JsonNode completions = job.at("/spec/completions");
        if (Json.isAbsent(completions)) {
            // A work queue: after the first success no new pod starts.
            return Map.of(POD_SET, succeeded(job) > 0 ? 0 : parallelism);
        }
        return Map.of(POD_SET, Math.max(0, Math.min(parallelism, completions.asInt() - succeeded(job))));
    }

    @Override
    public ObjectNode mirroredStatus(JsonNode hubJob, ObjectNode copyStatus, Instant now) {
        return BatchJobStatus.mirrored(hubJob.path("status"), copyStatus, now);
    }

    @Override
    public ObjectNode idleStatus(JsonNode hubJob, Instant now) {
        return BatchJobStatus.idle(hubJob.path("status"), now);
    }

    @Override
    public Optional<ObjectNode> statusPatchBeforeEdit(JsonNode job) {
        return job.path("status").hasNonNull("startTime")
                ? Optional.of(Json.object().putNull("startTime"))
                : Optional.empty();
    }

    @Override
    void stripGenerated(ObjectNode copy) {
        if (copy.at("/spec/manualSelector").asBoolean(false)) {
            return;
        }
        copy.withObjectProperty("spec").remove("selector");
        copy.withObject("/metadata/labels").remove(GENERATED_LABELS);
        copy.withObject("/spec/template/metadata/labels").remove(GENERATED_LABELS);
    }

    private static String annotation(JsonNode job, String key) {
        return Json.text(job.at("/metadata/annotations").path(key));
    }

    private static int succeeded(JsonNode job) {
        return job.at("/status/succeeded").asInt(0)
                + job.at("/status/uncountedTerminatedPods/succeeded").size();
    }
}
