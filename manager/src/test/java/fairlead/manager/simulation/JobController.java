package fairlead.manager.simulation;

import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** A worker's controller of Jobs. As since Kubernetes 1.31, a Job ends only once its last pod has. */
final class JobController {
    private static final Problem BY_CONTROLLER = new Problem("Simulated", "Set by the job controller");

    private final Timeline time;
    private final ApiServer api;
    /** A worker's clock is not the hub's. */
    private final Duration skew;
    /** By Job, the phases that its pods ended in. This stands in for the finalizer that tracks them. */
    private final Map<String, List<String>> endings = new HashMap<>();

    private int pods;

    private JobController(Timeline time, ApiServer api) {
        this.time = time;
        this.api = api;
        this.skew = time.millis(-60_000, 60_000);
    }

    static void start(Timeline time, ApiServer api) {
        JobController controller = new JobController(time, api);
        Soon sync = new Soon(time, 400, () -> api.all(Kube.JOB).forEach(controller::sync));
        api.onCommit(commit -> {
            controller.track(commit);
            sync.ask();
        });
    }

    /** A pod that is deleted counts as failed, unless its Job is suspended. */
    private void track(Commit commit) {
        ObjectNode pod = commit.after();
        if (commit.type().equals(ResourceType.POD)
                && Kube.isUnfinished(commit.before())
                && (commit.removed() || !Kube.isUnfinished(pod))) {
            api.find(Kube.JOB, Kube.owner(pod))
                    .filter(job -> !Kube.isDeleting(pod) || !Kube.isSuspended(job))
                    .ifPresent(job -> endings(job).add(Kube.phase(pod)));
        }
    }

    private void sync(ObjectNode job) {
        if (Kube.hasEnded(job) || job.path("spec").has("managedBy")) {
            return;
        }
        int succeeded = Collections.frequency(endings(job), "Succeeded");
        int failed = endings(job).size() - succeeded;
        int remaining = job.at("/spec/completions").asInt() - succeeded;
        boolean failing = failed > job.at("/spec/backoffLimit").asInt();
        if (failing || Kube.isSuspended(job)) {
            unfinished(job).forEach(pod -> api.delete(Actor.KUBERNETES, ResourceType.POD, pod, "Background"));
        } else if (!Kube.isDeleting(job)) {
            int wanted = Math.min(job.at("/spec/parallelism").asInt(), remaining);
            for (long count = unfinished(job).count(); count < wanted; count++) {
                createPod(job);
            }
        }

        ObjectNode status = Json.object();
        count(status, "succeeded", succeeded);
        count(status, "failed", failed);
        count(
                status,
                "active",
                unfinished(job).filter(pod -> !Kube.isDeleting(pod)).count());
        count(status, "terminating", unfinished(job).filter(Kube::isDeleting).count());
        count(status, "ready", unfinished(job).filter(JobController::isReady).count());
        status.putObject("uncountedTerminatedPods");
        conclude(job, status, failing, remaining <= 0);
        api.patch(Actor.KUBERNETES, Kube.JOB, job, Json.object().set("status", status));
    }

    private void conclude(ObjectNode job, ObjectNode status, boolean failing, boolean done) {
        Instant now = time.now().plus(skew);
        if (!job.path("status").has("startTime")) {
            status.put("startTime", Conditions.timestamp(now));
        }
        Conditions conditions = Conditions.of(job.path("status"));
        if (Kube.isSuspended(job) || conditions.has("Suspended")) {
            conditions = conditions.with("Suspended", Kube.isSuspended(job), BY_CONTROLLER, now);
        }
        if (failing || done) {
            conditions = conditions.with(failing ? "FailureTarget" : "SuccessCriteriaMet", true, BY_CONTROLLER, now);
            if (unfinished(job).findAny().isEmpty()) {
                conditions = conditions.with(failing ? "Failed" : "Complete", true, BY_CONTROLLER, now);
                status.put("completionTime", failing ? null : Conditions.timestamp(now));
            }
        }
        status.set("conditions", conditions.toJson());
    }

    private void createPod(ObjectNode job) {
        ObjectNode pod = ResourceType.POD.newObject(new ObjectKey(Kube.NAMESPACE, Kube.name(job) + "-" + ++pods));
        pod.withObjectProperty("metadata")
                .setAll((ObjectNode) job.at("/spec/template/metadata"))
                .putArray("ownerReferences")
                .add(Kube.JOB.reference(Meta.of(job)));
        api.create(Actor.KUBERNETES, ResourceType.POD, pod.set("spec", job.at("/spec/template/spec")));
    }

    private Stream<ObjectNode> unfinished(ObjectNode job) {
        return api.all(ResourceType.POD).filter(pod -> Kube.owner(pod).equals(Kube.uid(job)) && Kube.isUnfinished(pod));
    }

    private List<String> endings(ObjectNode job) {
        return endings.computeIfAbsent(Kube.uid(job), first -> new ArrayList<>());
    }

    private static boolean isReady(ObjectNode pod) {
        return Kube.phase(pod).equals("Running") && !Kube.isDeleting(pod);
    }

    private static void count(ObjectNode status, String counter, long count) {
        status.put(counter, count == 0 ? null : Integer.valueOf((int) count));
    }
}
