package fairlead.api.kueue.conversion;

import fairlead.api.Json;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

final class WorkloadDifferences implements Differences {
    private static final String MISSPELT_TIME = "/status/accumulatedPastExexcutionTimeSeconds";
    private static final String TIME = "/status/accumulatedPastExecutionTimeSeconds";

    /** One kind of priority class, as v1beta1 names it and as v1beta2 does. */
    private record ClassKind(String source, String group, String kind) {}

    private static final List<ClassKind> CLASS_KINDS = List.of(
            new ClassKind("kueue.x-k8s.io/workloadpriorityclass", "kueue.x-k8s.io", "WorkloadPriorityClass"),
            new ClassKind("scheduling.k8s.io/priorityclass", "scheduling.k8s.io", "PriorityClass"));

    @Override
    public void upgrade(ObjectNode workload) {
        String source = Json.text(JsonEdits.take(workload, "/spec/priorityClassSource"));
        String name = Json.text(JsonEdits.take(workload, "/spec/priorityClassName"));
        for (ClassKind known : CLASS_KINDS) {
            if (known.source().equals(source) && !name.isEmpty()) {
                workload.withObject("/spec/priorityClassRef")
                        .put("group", known.group())
                        .put("kind", known.kind())
                        .put("name", name);
            }
        }
        JsonEdits.move(workload, MISSPELT_TIME, TIME);
        forEachTopologyAssignment(workload, TopologyEncoding::domainsToSlices);
    }

    @Override
    public void downgrade(ObjectNode workload) {
        JsonNode reference = JsonEdits.take(workload, "/spec/priorityClassRef");
        for (ClassKind known : CLASS_KINDS) {
            if (known.kind().equals(Json.text(reference.path("kind")))) {
                workload.withObject("/spec").put("priorityClassSource", known.source());
                JsonEdits.put(workload, "/spec/priorityClassName", reference.path("name"));
            }
        }
        JsonEdits.move(workload, TIME, MISSPELT_TIME);
        forEachTopologyAssignment(workload, TopologyEncoding::slicesToDomains);
        JsonEdits.take(workload, "/spec/preemptionGates");
        JsonEdits.take(workload, "/status/preemptionGates");
        for (JsonNode podSet : workload.at("/spec/podSets")) {
            JsonEdits.take(podSet, "/topologyRequest/podsetSliceRequiredTopologyConstraints");
        }
    }

    private static void forEachTopologyAssignment(ObjectNode workload, Consumer<ObjectNode> edit) {
        for (JsonNode podSet : workload.at("/status/admission/podSetAssignments")) {
            if (podSet.path("topologyAssignment") instanceof ObjectNode assignment) {
                edit.accept(assignment);
            }
        }
    }
}
