package fairlead.manager.simulation;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.manager.queues.HubTypes;
import java.util.HashSet;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * The one exception to the promises: attempts that the hub has let go of while their worker was lost. An attempt counts only if
 * its queue allows that, and it was noted on its WorkerCluster first.
 */
final class WriteOffs {
    private final ApiServer hub;
    private final Set<String> noted = new HashSet<>();
    private final Set<String> attempts = new HashSet<>();

    WriteOffs(ApiServer hub) {
        this.hub = hub;
    }

    /** Returns whether this change on the hub writes an attempt off. */
    boolean follow(Commit commit) {
        commit.after().at("/status/lostAttempts").forEach(id -> noted.add(id.asString()));
        JsonNode before = commit.before();
        if (!commit.type().equals(HubTypes.WORKLOAD) || !before.path("status").has("admission")) {
            return false;
        }
        int evictions = before.at("/status/schedulingStats").findValues("count").stream()
                .mapToInt(JsonNode::asInt)
                .sum();
        String attempt = Kube.uid(before) + "/" + (evictions + 1);
        boolean letGo = !commit.after().path("status").has("admission")
                || Kube.finalizers(commit.after()).isEmpty();
        return letGo
                && noted.contains(attempt)
                && requeues(Json.text(before.at("/status/admission/clusterQueue")))
                && attempts.add(attempt);
    }

    boolean covers(JsonNode copyOrPod) {
        return !attempts.isEmpty()
                && attempts.contains(Kube.label(copyOrPod, Names.WORKLOAD_UID_LABEL) + "/"
                        + Kube.label(copyOrPod, Names.ATTEMPT_LABEL));
    }

    private boolean requeues(String queue) {
        return hub.all(HubTypes.CLUSTER_QUEUE)
                .anyMatch(object -> Kube.name(object).equals(queue)
                        && !object.at("/metadata/annotations").has(Names.ON_WORKER_LOST_ANNOTATION));
    }
}
