package fairlead.manager.simulation.kubernetes;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.ResourceType;
import fairlead.manager.simulation.engine.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * A worker's Job controller, after {@code pkg/controller/job/job_controller.go}. Like the real controller, it keeps its
 * counts only in each Job's status, and as since Kubernetes 1.31 a Job ends only once its last pod has.
 *
 * <p>It differs in two ways: it replaces a failed pod without a backoff, and the only backoffLimitPerIndex it knows is 0.
 */
public final class JobController {
    private static final Problem BY_CONTROLLER = new Problem("Simulated", "Set by the job controller");

    /** Kubernetes' SyncJobBatchPeriod: how long a change to a pod or to a Job's status waits for its sync. */
    private static final Duration BATCH_PERIOD = Duration.ofSeconds(1);

    /** A Job's status, plus the pods that have ended since the status was written. */
    private record Counts(int succeeded, int failed, SortedSet<Integer> completed, SortedSet<Integer> failedIndexes) {
        int finished() {
            return succeeded + failedIndexes.size();
        }
    }

    private final Timeline time;
    private final ApiServer api;

    /**
     * By UID, the last version of each pod that would have the job-tracking finalizer. The finalizer keeps a deleted pod
     * visible to the controller until the pod is counted.
     */
    private final Map<String, ObjectNode> tracked = new LinkedHashMap<>();

    /** The UIDs of the Jobs that wait for a batched sync. */
    private final Set<String> batched = new HashSet<>();

    private int pods;

    private JobController(Timeline time, ApiServer api) {
        this.time = time;
        this.api = api;
    }

    public static void start(Timeline time, ApiServer api) {
        api.onCommit(new JobController(time, api)::enqueue);
    }

    /** A new generation of a Job is synced at once. The start of a deletion is a new generation too. */
    private void enqueue(Commit commit) {
        String uid = Kube.uid(commit.after());
        if (!commit.type().equals(Kube.JOB)) {
            tracked.replace(uid, commit.after());
            syncBatched(Kube.owner(commit.isCreate() ? commit.after() : commit.before()));
        } else if (Kube.generation(commit.before()) == Kube.generation(commit.after())) {
            syncBatched(uid);
        } else {
            time.after(watchLag(), () -> api.find(Kube.JOB, uid).ifPresent(this::sync));
        }
    }

    private void syncBatched(String jobUid) {
        if (!jobUid.isEmpty() && batched.add(jobUid)) {
            time.after(watchLag().plus(BATCH_PERIOD), () -> {
                batched.remove(jobUid);
                api.find(Kube.JOB, jobUid).ifPresent(this::sync);
            });
        }
    }

    private Duration watchLag() {
        return time.millis(0, 400);
    }

    private void sync(ObjectNode job) {
        if (Kube.hasEnded(job) || job.path("spec").has("managedBy")) {
            return;
        }
        List<ObjectNode> toCount = tracked.values().stream()
                .filter(pod -> Kube.owner(pod).equals(Kube.uid(job)))
                .toList();
        Counts counts = count(job, toCount);
        int remaining = job.at("/spec/completions").asInt() - counts.finished();
        boolean failing = counts.failed() > job.at("/spec/backoffLimit").asInt()
                || (remaining <= 0 && !counts.failedIndexes().isEmpty());
        // A failing Job counts the pods that it deletes as failed. A suspended Job does not count them.
        long killed = failing ? active(job).filter(toCount::contains).count() : 0;
        if (failing || (Kube.isSuspended(job) && !Kube.isDeleting(job))) {
            active(job).forEach(this::stop);
        } else if (!Kube.isDeleting(job)) {
            int wanted = Math.min(job.at("/spec/parallelism").asInt(), remaining);
            active(job).skip(wanted).toList().forEach(this::stop);
            for (long count = active(job).count(); count < wanted; count++) {
                createPod(job, counts);
            }
        }
        long terminating = Stream.concat(toCount.stream().filter(Kube::isUnfinished), unfinished(job))
                .filter(Kube::isDeleting)
                .map(Kube::uid)
                .distinct()
                .count();
        ObjectNode status = Json.object();
        put(status, "succeeded", counts.succeeded());
        put(status, "failed", counts.failed() + killed);
        put(status, "active", active(job).count());
        put(status, "terminating", terminating);
        put(
                status,
                "ready",
                active(job).filter(pod -> Kube.phase(pod).equals("Running")).count());
        status.put(Indexes.COMPLETED, Indexes.format(counts.completed()));
        if (job.path("spec").has("backoffLimitPerIndex")) {
            status.put(Indexes.FAILED, Objects.requireNonNullElse(Indexes.format(counts.failedIndexes()), ""));
        }
        status.putObject("uncountedTerminatedPods");
        setConditions(
                job,
                status,
                failing ? whyItFails(job, counts) : null,
                remaining <= 0,
                terminating > 0 || active(job).findAny().isPresent());
        api.patch(Actor.KUBERNETES, Kube.JOB, job, Json.object().set("status", status));
    }

    /**
     * A deleted pod counts as failed before it has exited. A Job that is being deleted releases all its pods, so the pods
     * that end after this sync are never counted.
     */
    private Counts count(ObjectNode job, List<ObjectNode> toCount) {
        int succeeded = job.at("/status/succeeded").asInt(0);
        int failed = job.at("/status/failed").asInt(0);
        SortedSet<Integer> completed = Indexes.in(job, Indexes.COMPLETED);
        SortedSet<Integer> failedIndexes = Indexes.in(job, Indexes.FAILED);
        for (ObjectNode pod : toCount) {
            boolean counts = !Kube.isUnfinished(pod) || Kube.isDeleting(pod);
            if (Kube.phase(pod).equals("Succeeded")) {
                succeeded++;
                if (Indexes.isIndexed(job)) {
                    completed.add(Indexes.of(pod));
                }
            } else if (counts) {
                failed++;
                if (job.path("spec").has("backoffLimitPerIndex")) {
                    failedIndexes.add(Indexes.of(pod));
                }
            }
            if (counts || Kube.isDeleting(job)) {
                tracked.remove(Kube.uid(pod));
            }
        }
        return new Counts(Indexes.isIndexed(job) ? completed.size() : succeeded, failed, completed, failedIndexes);
    }

    private static Problem whyItFails(ObjectNode job, Counts counts) {
        boolean isOverLimit = counts.failed() > job.at("/spec/backoffLimit").asInt();
        return new Problem(isOverLimit ? "BackoffLimitExceeded" : "FailedIndexes", BY_CONTROLLER.message());
    }

    private void stop(ObjectNode pod) {
        tracked.remove(Kube.uid(pod));
        api.delete(Actor.KUBERNETES, ResourceType.POD, pod, "Background");
    }

    private void setConditions(ObjectNode job, ObjectNode status, Problem failure, boolean done, boolean hasPods) {
        boolean failing = failure != null;
        Problem why = failing ? failure : BY_CONTROLLER;
        Instant now = api.now();
        boolean suspended = Kube.isSuspended(job);
        if (!job.path("status").has("startTime") && !suspended) {
            status.put("startTime", Conditions.timestamp(now));
        }
        Conditions conditions = Conditions.of(job.path("status"));
        if (failing || done) {
            // Kubernetes would refuse to end a Job that has no startTime.
            if (job.path("status").has("startTime") || status.has("startTime")) {
                conditions = conditions.with(failing ? "FailureTarget" : "SuccessCriteriaMet", true, why, now);
                if (!hasPods) {
                    conditions = conditions.with(failing ? "Failed" : "Complete", true, why, now);
                    status.put("completionTime", failing ? null : Conditions.timestamp(now));
                }
            }
        } else if (!Kube.isDeleting(job) && suspended != conditions.isTrue("Suspended")) {
            conditions = conditions.with("Suspended", suspended, BY_CONTROLLER, now);
            if (!suspended) {
                status.put("startTime", Conditions.timestamp(now));
            }
        }
        status.set("conditions", conditions.toJson());
    }

    private void createPod(ObjectNode job, Counts counts) {
        String index = Indexes.isIndexed(job) ? "" + firstPendingIndex(job, counts) : "";
        String name = "%s-%s%05d".formatted(Kube.name(job), index.isEmpty() ? "" : index + "-", ++pods);
        ObjectNode pod = ResourceType.POD.newObject(new ObjectKey(Kube.NAMESPACE, name));
        pod.withObjectProperty("metadata")
                .setAll((ObjectNode) job.at("/spec/template/metadata").deepCopy())
                .putArray("ownerReferences")
                .add(Kube.JOB.reference(Meta.of(job)));
        if (Indexes.isIndexed(job)) {
            pod.withObject("/metadata/labels").put(Indexes.LABEL, index);
            pod.withObject("/metadata/annotations").put(Indexes.LABEL, index);
        }
        if (api.create(Actor.KUBERNETES, ResourceType.POD, pod.set("spec", job.at("/spec/template/spec")))
                instanceof Reply.Ok created) {
            tracked.put(Kube.uid(created.body()), created.body());
        }
    }

    private int firstPendingIndex(ObjectNode job, Counts counts) {
        return IntStream.range(0, job.at("/spec/completions").asInt())
                .filter(index -> !counts.completed().contains(index)
                        && !counts.failedIndexes().contains(index)
                        && active(job).noneMatch(pod -> Indexes.of(pod) == index))
                .findFirst()
                .orElseThrow();
    }

    private Stream<ObjectNode> active(ObjectNode job) {
        return unfinished(job).filter(pod -> !Kube.isDeleting(pod));
    }

    private Stream<ObjectNode> unfinished(ObjectNode job) {
        return api.all(ResourceType.POD).filter(pod -> Kube.owner(pod).equals(Kube.uid(job)) && Kube.isUnfinished(pod));
    }

    private static void put(ObjectNode status, String counter, long count) {
        status.put(counter, count == 0 ? null : Integer.valueOf((int) count));
    }
}
