package fairlead.manager.simulation.checks;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.HubTypes;
import fairlead.manager.simulation.kubernetes.ApiServer;
import fairlead.manager.simulation.kubernetes.Commit;
import fairlead.manager.simulation.kubernetes.Kube;
import java.util.HashSet;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * The one exception to the promises: attempts that the hub has abandoned on a lost worker. An attempt counts only if
 * its policy or an operator allows that, and its WorkerCluster's lostAttempts listed it first.
 */
final class LostAttempts {
    private final ApiServer hub;
    private final WorkerLossCheck lossCheck;
    private final Set<String> attempts = new HashSet<>();

    LostAttempts(ApiServer hub, WorkerLossCheck lossCheck) {
        this.hub = hub;
        this.lossCheck = lossCheck;
    }

    /** Returns whether this change to the job's Workload abandons an attempt. */
    boolean recordIfAbandoned(Commit commit, JsonNode job) {
        JsonNode before = commit.before();
        if (!before.path("status").has("admission")) {
            return false;
        }
        String attempt = attemptOfWorkload(before);
        boolean released = !commit.after().path("status").has("admission")
                || Kube.finalizers(commit.after()).isEmpty();
        return released
                && lossCheck.isRecordedAsLost(attempt)
                && (lossCheck.isGivenUp(Json.text(before.at("/status/clusterName")))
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
