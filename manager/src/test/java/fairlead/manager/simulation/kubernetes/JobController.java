package fairlead.manager.simulation.kubernetes;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.ResourceType;
import fairlead.manager.simulation.engine.Debouncer;
import fairlead.manager.simulation.engine.Timeline;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * A worker's controller of Jobs. Like the real one, it keeps its counts only in each Job's status and goes on from
 * there. As since Kubernetes 1.31, a Job ends only once its last pod has. Of backoffLimitPerIndex it knows only 0.
 */
public final class JobController {
    private static final Problem BY_CONTROLLER = new Problem("Simulated", "Set by the job controller");

    private record Ending(int index, boolean succeeded) {}

    /** A Job's status, with the pods added that have ended since it was written. */
    private record Tally(int succeeded, int failed, SortedSet<Integer> completed, SortedSet<Integer> failedForGood) {
        int finished() {
            return succeeded + failedForGood.size();
        }
    }

    private final ApiServer api;

    /** The pods whose end will be counted. This stands in for the finalizer that tracks them. */
    private final Set<String> tracked = new HashSet<>();

    /** By Job, the endings that its status does not show yet. */
    private final Map<String, List<Ending>> uncounted = new HashMap<>();

    /** The UIDs of the Jobs that have changed, or whose pods have, since their last sync. */
    private final Set<String> changed = new HashSet<>();

    private int pods;

    private JobController(ApiServer api) {
        this.api = api;
    }

    public static void start(Timeline time, ApiServer api) {
        JobController controller = new JobController(api);
        Debouncer sync = new Debouncer(time, 400, controller::syncChanged);
        api.onCommit(commit -> {
            controller.track(commit);
            controller.changed.add(
                    commit.type().equals(Kube.JOB) ? Kube.uid(commit.after()) : Kube.owner(commit.after()));
            controller.changed.add(Kube.owner(commit.before()));
            sync.ask();
        });
    }

    /** A pod counts as failed from the moment that it is deleted, however it then exits. */
    private void track(Commit commit) {
        ObjectNode pod = commit.after();
        if ((commit.beginsDeletion() || !Kube.isUnfinished(pod)) && tracked.remove(Kube.uid(pod))) {
            uncounted
                    .computeIfAbsent(Kube.owner(pod), first -> new ArrayList<>())
                    .add(new Ending(Indexes.of(pod), Kube.phase(pod).equals("Succeeded")));
        }
    }

    private void syncChanged() {
        api.all(Kube.JOB).filter(job -> changed.remove(Kube.uid(job))).forEach(this::sync);
    }

    private void sync(ObjectNode job) {
        if (Kube.hasEnded(job) || job.path("spec").has("managedBy")) {
            return;
        }
        Tally tally = count(job);
        int remaining = job.at("/spec/completions").asInt() - tally.finished();
        boolean failing = tally.failed() > job.at("/spec/backoffLimit").asInt()
                || (remaining <= 0 && !tally.failedForGood().isEmpty());
        if (failing || Kube.isSuspended(job)) {
            active(job).forEach(this::stop);
        } else if (!Kube.isDeleting(job)) {
            int wanted = Math.min(job.at("/spec/parallelism").asInt(), remaining);
            for (long count = active(job).count(); count < wanted; count++) {
                createPod(job, tally);
            }
        }
        ObjectNode status = Json.object();
        put(status, "succeeded", tally.succeeded());
        put(status, "failed", tally.failed());
        put(status, "active", active(job).count());
        put(status, "terminating", unfinished(job).filter(Kube::isDeleting).count());
        put(
                status,
                "ready",
                active(job).filter(pod -> Kube.phase(pod).equals("Running")).count());
        status.put(Indexes.COMPLETED, Indexes.format(tally.completed()));
        if (job.path("spec").has("backoffLimitPerIndex")) {
            status.put(Indexes.FAILED, Objects.requireNonNullElse(Indexes.format(tally.failedForGood()), ""));
        }
        status.putObject("uncountedTerminatedPods");
        conclude(job, status, failing, remaining <= 0);
        api.patch(Actor.KUBERNETES, Kube.JOB, job, Json.object().set("status", status));
    }

    private Tally count(ObjectNode job) {
        int succeeded = job.at("/status/succeeded").asInt(0);
        int failed = job.at("/status/failed").asInt(0);
        SortedSet<Integer> completed = Indexes.in(job, Indexes.COMPLETED);
        SortedSet<Integer> failedForGood = Indexes.in(job, Indexes.FAILED);
        for (Ending ending : Objects.requireNonNullElse(uncounted.remove(Kube.uid(job)), List.<Ending>of())) {
            succeeded += ending.succeeded() ? 1 : 0;
            failed += ending.succeeded() ? 0 : 1;
            if (ending.succeeded() && Indexes.isIndexed(job)) {
                completed.add(ending.index());
            } else if (job.path("spec").has("backoffLimitPerIndex")) {
                failedForGood.add(ending.index());
            }
        }
        return new Tally(Indexes.isIndexed(job) ? completed.size() : succeeded, failed, completed, failedForGood);
    }

    /** The controller takes its finalizer off a pod that it stops, so the pod counts neither way. */
    private void stop(ObjectNode pod) {
        tracked.remove(Kube.uid(pod));
        api.delete(Actor.KUBERNETES, ResourceType.POD, pod, "Background");
    }

    private void conclude(ObjectNode job, ObjectNode status, boolean failing, boolean done) {
        Instant now = api.now();
        if (!job.path("status").has("startTime") && !Kube.isSuspended(job)) {
            status.put("startTime", Conditions.timestamp(now));
        }
        Conditions conditions = Conditions.of(job.path("status"));
        if (!failing && !done && (Kube.isSuspended(job) || conditions.has("Suspended"))) {
            conditions = conditions.with("Suspended", Kube.isSuspended(job), BY_CONTROLLER, now);
        }
        boolean hasStarted = job.path("status").has("startTime") || status.has("startTime");
        if ((failing || done) && hasStarted) {
            conditions = conditions.with(failing ? "FailureTarget" : "SuccessCriteriaMet", true, BY_CONTROLLER, now);
            if (unfinished(job).findAny().isEmpty()) {
                conditions = conditions.with(failing ? "Failed" : "Complete", true, BY_CONTROLLER, now);
                status.put("completionTime", failing ? null : Conditions.timestamp(now));
            }
        }
        status.set("conditions", conditions.toJson());
    }

    private void createPod(ObjectNode job, Tally tally) {
        ObjectNode pod = ResourceType.POD.newObject(new ObjectKey(Kube.NAMESPACE, Kube.name(job) + "-" + ++pods));
        pod.withObjectProperty("metadata")
                .setAll((ObjectNode) job.at("/spec/template/metadata").deepCopy())
                .putArray("ownerReferences")
                .add(Kube.JOB.reference(Meta.of(job)));
        if (Indexes.isIndexed(job)) {
            pod.withObject("/metadata/labels").put(Indexes.LABEL, "" + firstPendingIndex(job, tally));
        }
        if (api.create(Actor.KUBERNETES, ResourceType.POD, pod.set("spec", job.at("/spec/template/spec")))
                instanceof Reply.Ok created) {
            tracked.add(Kube.uid(created.body()));
        }
    }

    private int firstPendingIndex(ObjectNode job, Tally tally) {
        return IntStream.range(0, job.at("/spec/completions").asInt())
                .filter(index -> !tally.completed().contains(index)
                        && !tally.failedForGood().contains(index)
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
