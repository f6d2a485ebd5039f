package fairlead.cli.dashboard.rows;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kueue.workload.WorkloadStatus.Eviction;
import fairlead.api.resources.PodRequests;
import fairlead.api.resources.Resources;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** What the page shows of the one job that is open. Nothing of a pod template but its requests leaves the process. */
record JobDetail(
        String workload,
        String clusterQueue,
        int priority,
        String priorityClass,
        List<PodSet> podSets,
        List<Eviction> evictions,
        List<Check> checks,
        List<ConditionView> conditions) {

    record PodSet(String name, int count, Map<String, Double> each, List<String> flavors) {}

    record Check(String name, String state, String message) {}

    static JobDetail of(JsonNode workload) {
        return new JobDetail(
                ObjectKey.of(workload).name(),
                Json.text(workload.at("/status/admission/clusterQueue")),
                workload.at("/spec/priority").asInt(0),
                Json.text(workload.at("/spec/priorityClassRef/name")),
                workload.at("/spec/podSets")
                        .valueStream()
                        .map(podSet -> podSet(workload, podSet))
                        .toList(),
                Json.readList(workload.at("/status/schedulingStats/evictions"), Eviction.class),
                Json.readList(workload.at("/status/admissionChecks"), Check.class),
                ConditionView.allOf(workload));
    }

    /** The pods that were admitted, which may be fewer than were asked for. */
    static int count(JsonNode workload, JsonNode podSet) {
        return assignment(workload, podSet)
                .path("count")
                .asInt(podSet.path("count").asInt(1));
    }

    private static PodSet podSet(JsonNode workload, JsonNode podSet) {
        return new PodSet(
                Json.text(podSet.path("name")),
                count(workload, podSet),
                Amounts.of(PodRequests.of(podSet.at("/template/spec")).with(Resources.PODS, 0)),
                Json.strings(assignment(workload, podSet).path("flavors")).values().stream()
                        .distinct()
                        .toList());
    }

    private static JsonNode assignment(JsonNode workload, JsonNode podSet) {
        return workload.at("/status/admission/podSetAssignments")
                .valueStream()
                .filter(assigned -> assigned.path("name").equals(podSet.path("name")))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }
}
