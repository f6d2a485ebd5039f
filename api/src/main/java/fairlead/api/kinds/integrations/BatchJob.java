package fairlead.api.kinds.integrations;

import fairlead.api.Counts;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.elastic.Resizer;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.KindDescription;
import fairlead.api.kinds.progress.CarriedOver;
import fairlead.api.kinds.progress.Progress;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The batch/v1 Job, whose API server generates selectors and validates every status. */
final class BatchJob extends JobKind {
    private static final String POD_SET = "main";
    private static final Optional<Resizer> RESIZER = Optional.of(new JobResizer(POD_SET));

    BatchJob(KindDescription description) {
        super(description);
    }

    @Override
    public boolean isReady(JsonNode job) {
        int ready = job.at("/status/ready").asInt(0);
        if (isDraining(job)) {
            return ready >= job.at("/status/active").asInt(0);
        }
        // As in Kueue, a finished pod counts as ready, so a Job of short pods becomes ready.
        int before = CarriedOver.of(job).finished();
        int up = ready + Math.max(0, progressIn(job.path("status")).finished() - before);
        return up > 0 && up >= Math.min(parallelism(job), completions(job) - before);
    }

    @Override
    public boolean reportsReadiness() {
        return true;
    }

    @Override
    public OptionalInt minCount(JsonNode job) {
        String text = Meta.annotation(job, Names.MIN_PARALLELISM_ANNOTATION);
        int count = Math.min(parallelism(job), completions(job));
        int fewest =
                text.isEmpty() ? count : Counts.positive("The annotation " + Names.MIN_PARALLELISM_ANNOTATION, text);
        return fewest < count ? OptionalInt.of(fewest) : OptionalInt.empty();
    }

    @Override
    public ObjectNode resized(ObjectNode job, int count) {
        ObjectNode resized = job.deepCopy();
        ObjectNode spec = resized.withObjectProperty("spec").put("parallelism", count);
        if (dividesWorkBySize(job)) {
            spec.put("completions", count);
        }
        return resized;
    }

    @Override
    public Optional<Resizer> resizer() {
        return RESIZER;
    }

    @Override
    public Map<String, Integer> reclaimablePods(JsonNode job, Map<String, Integer> admitted) {
        int pods = admitted.getOrDefault(POD_SET, 0);
        int present = job.at("/status/active").asInt(0)
                + job.at("/status/terminating").asInt(0);
        Progress done = progressIn(job.path("status"));
        // An index that has failed for good may still have a terminating pod.
        int left = isDraining(job) || isOutcomeDecided(job)
                ? present
                : Math.max(unfinished(job, done), Math.min(present, unfinished(job, done.withoutFailures())));
        return left < pods ? Map.of(POD_SET, pods - left) : Map.of();
    }

    @Override
    public boolean hasProgress(JsonNode job) {
        Progress now = progressIn(job.path("status"));
        CarriedOver before = CarriedOver.of(job);
        return now.finished() > before.finished() || now.failed() > before.failed();
    }

    @Override
    public Map<String, Integer> podsNeeded(JsonNode job, Map<String, Integer> admitted) {
        return Map.of(
                POD_SET,
                isOutcomeDecided(job)
                        ? 0
                        : Math.min(parallelism(job), unfinished(job, progressIn(job.path("status")))));
    }

    @Override
    public boolean carriesProgress() {
        return true;
    }

    @Override
    public Progress progress(JsonNode job) {
        Progress stored = progressIn(job.path("status"));
        if (stored.isEmpty() || !Json.text(job.at("/spec/completionMode")).equals("Indexed")) {
            return stored;
        }
        // The API server never lets "succeeded" fall, so after a scale-down only the list of indexes is correct.
        return new Progress(0, stored.failed(), stored.completedIndexes(), stored.failedIndexes())
                .below(completions(job))
                .union(Progress.NONE);
    }

    @Override
    public ObjectNode statusWith(JsonNode job, Progress progress) {
        return BatchJobStatus.with(job.path("status"), progress, completions(job));
    }

    /**
     * The Job controller sets Suspended in the same pass in which it counts finished pods and deletes the rest. A Job
     * whose outcome is decided finishes instead. A Job without a start time has run no pod since its suspension.
     */
    @Override
    public boolean hasStopped(JsonNode job) {
        JsonNode status = job.path("status");
        boolean suspended = isSuspended(job) && Conditions.of(status).isTrue(BatchJobStatus.SUSPENDED);
        return status.path("active").asInt(0) == 0 && (suspended || !status.hasNonNull("startTime"));
    }

    @Override
    public boolean isOutcomeDecided(JsonNode job) {
        Conditions conditions = Conditions.of(job.path("status"));
        return conditions.isTrue(BatchJobStatus.SUCCESS_DECIDED) || conditions.isTrue(BatchJobStatus.FAILURE_DECIDED);
    }

    @Override
    public OptionalInt podsLeft(JsonNode job) {
        Progress done = progress(job);
        return done.isEmpty() || dividesWorkBySize(job) ? OptionalInt.empty() : OptionalInt.of(unfinished(job, done));
    }

    @Override
    public ObjectNode mirroredStatus(JsonNode hubJob, ObjectNode copyStatus, Instant now) {
        return BatchJobStatus.mirrored(statusWith(hubJob, progressIn(copyStatus)), copyStatus, now);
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
    public void stripGenerated(ObjectNode copy) {
        if (copy.at("/spec/manualSelector").asBoolean(false)) {
            return;
        }
        copy.withObjectProperty("spec").remove("selector");
        copy.withObject("/metadata/labels").remove(Names.GENERATED_JOB_LABELS);
        copy.withObject("/spec/template/metadata/labels").remove(Names.GENERATED_JOB_LABELS);
    }

    @Override
    public boolean dividesWorkBySize(JsonNode job) {
        return Boolean.parseBoolean(Meta.annotation(job, Names.EQUAL_COMPLETIONS_ANNOTATION));
    }

    private static int parallelism(JsonNode job) {
        return job.at("/spec/parallelism").asInt(1);
    }

    private static int completions(JsonNode job) {
        return isWorkQueue(job)
                ? Integer.MAX_VALUE
                : job.at("/spec/completions").asInt();
    }

    /** How many completions the Job controller may still start a pod for. */
    private static int unfinished(JsonNode job, Progress done) {
        return isWorkQueue(job) && done.succeeded() > 0 ? 0 : Math.max(0, completions(job) - done.finished());
    }

    /** Once one pod of a work-queue Job has succeeded, the other pods run to their end and are not replaced. */
    private static boolean isDraining(JsonNode job) {
        return isWorkQueue(job) && Progress.of(job.path("status")).succeeded() > 0;
    }

    private static boolean isWorkQueue(JsonNode job) {
        return Json.isAbsent(job.at("/spec/completions"));
    }
}
