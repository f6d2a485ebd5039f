package fairlead.manager.simulation.checks;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.simulation.kubernetes.ApiServer;
import fairlead.manager.simulation.kubernetes.Commit;
import fairlead.manager.simulation.kubernetes.Kube;
import java.util.HashSet;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * The one exception to the promises: attempts that the hub has let go of while their worker was lost. An attempt counts only if
 * its policy or an operator allows that, and it was noted on its WorkerCluster first.
 */
final class LostAttempts {
    private final ApiServer hub;
    private final WorkerLossCheck clock;
    private final Set<String> attempts = new HashSet<>();

    LostAttempts(ApiServer hub, WorkerLossCheck clock) {
        this.hub = hub;
        this.clock = clock;
    }

    /** Returns whether this change to the Workload of this job writes an attempt off. */
    boolean follow(Commit commit, JsonNode job) {
        JsonNode before = commit.before();
        if (!before.path("status").has("admission")) {
            return false;
        }
        String attempt = attemptOfWorkload(before);
        boolean letGo = !commit.after().path("status").has("admission")
                || Kube.finalizers(commit.after()).isEmpty();
        return letGo
                && clock.isNoted(attempt)
                && (clock.isGivenUp(Json.text(before.at("/status/clusterName")))
                        || requeues(job, Json.text(before.at("/status/admission/clusterQueue"))))
                && attempts.add(attempt);
    }

    boolean covers(JsonNode copyOrPod) {
        return !attempts.isEmpty() && attempts.contains(attemptOf(copyOrPod));
    }

    static String attemptOf(JsonNode copyOrPod) {
        return Kube.label(copyOrPod, Names.WORKLOAD_UID_LABEL) + "/" + Kube.label(copyOrPod, Names.ATTEMPT_LABEL);
    }

    static String attemptOfWorkload(JsonNode workload) {
        int evictions = workload.at("/status/schedulingStats").findValues("count").stream()
                .mapToInt(JsonNode::asInt)
                .sum();
        return Kube.uid(workload) + "/" + (evictions + 1);
    }

    private boolean requeues(JsonNode job, String queue) {
        String own = Json.text(job.at("/metadata/annotations").path(Names.ON_WORKER_LOST_ANNOTATION));
        return own.equals("Requeue") || (own.isEmpty() && requeues(queue));
    }

    private boolean requeues(String queue) {
        return hub.all(HubTypes.CLUSTER_QUEUE)
                .anyMatch(object -> Kube.name(object).equals(queue)
                        && object.at("/metadata/annotations").has(Names.ON_WORKER_LOST_ANNOTATION));
    }
}
