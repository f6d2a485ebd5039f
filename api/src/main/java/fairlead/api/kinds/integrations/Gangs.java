package fairlead.api.kinds.integrations;

import fairlead.api.Json;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.pods.PodGroupKind;
import fairlead.api.kinds.pods.PodKind;
import fairlead.api.kinds.pods.PodNames;
import fairlead.api.kube.Meta;
import tools.jackson.databind.JsonNode;

/** Tells the jobs that cannot go on without one of their pods from those whose controller can replace a pod by itself. */
public final class Gangs {
    private Gangs() {}

    /**
     * Whether a job is best restarted whole as soon as it loses a pod. A kind that is not known to be a gang is taken for
     * none, since a needless restart costs more than a late one. So is a job whose podFailurePolicy has the first say.
     */
    public static boolean needsEveryPod(JobKind kind, JsonNode job) {
        JsonNode spec = job.path("spec");
        if (kind.resizerOf(job).isPresent() || spec.findValue("podFailurePolicy") != null) {
            return false;
        }
        if (kind instanceof BatchJob) {
            return !spec.has("backoffLimitPerIndex") && (podsAtOnce(spec) == 1 || hasRanks(job));
        }
        if (kind instanceof JobSet || kind instanceof TrainJob) {
            // A restart would run the finished child Jobs again, and the finished completions of the others.
            return job.path("status").findValues("succeeded").stream().noneMatch(jobs -> jobs.asInt(0) > 0)
                    && spec.path("replicatedJobs")
                            .valueStream()
                            .noneMatch(child -> hasIndependentPods(child.at("/template/spec")));
        }
        if (kind instanceof PodGroupKind) {
            return !Meta.annotation(job, PodNames.SERVING_ANNOTATION).equals("true");
        }
        return kind instanceof PodKind
                || (kind.name().startsWith("kubeflow.org/")
                        && Json.isAbsent(spec.path("elasticPolicy"))
                        && !spec.path("enableDynamicWorker").asBoolean(false));
    }

    /** Whether a batch Job runs all its indexes at once and retries them together, so that they may be ranks of one program. */
    public static boolean hasRanks(JsonNode job) {
        JsonNode spec = job.path("spec");
        return Json.text(spec.path("completionMode")).equals("Indexed")
                && !spec.has("backoffLimitPerIndex")
                && podsAtOnce(spec) == spec.path("completions").asInt(0);
    }

    /** Whether a Job runs its completions in turns, or retries each by itself. */
    private static boolean hasIndependentPods(JsonNode spec) {
        return spec.has("backoffLimitPerIndex")
                || podsAtOnce(spec) < spec.path("completions").asInt(0);
    }

    private static int podsAtOnce(JsonNode spec) {
        return Math.min(
                spec.path("parallelism").asInt(1), spec.path("completions").asInt(Integer.MAX_VALUE));
    }
}
