package fairlead.manager.lifecycle.model;

import fairlead.api.Json;
import fairlead.api.kueue.workload.TopologyAssignment;
import fairlead.api.kueue.workload.WorkloadStatus;
import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.quota.Destination;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads and writes an admission in the form that Kueue stores in a Workload's status. */
public final class StoredAdmission {
    private StoredAdmission() {}

    static Optional<Admission> read(WorkloadStatus status, boolean admitted) {
        Destination destination = Optional.ofNullable(status.clusterName())
                .filter(name -> !name.isEmpty())
                .<Destination>map(Destination.Worker::new)
                .orElse(admitted ? new Destination.Hub() : new Destination.Undecided());
        return Optional.ofNullable(status.admission())
                .map(admission -> new Admission(
                        Objects.requireNonNullElse(admission.clusterQueue(), ""),
                        destination,
                        admission.podSetAssignments().stream()
                                .map(StoredAdmission::charge)
                                .toList()));
    }

    public static ObjectNode write(Admission admission) {
        ObjectNode stored = Json.object().put("clusterQueue", admission.clusterQueue());
        ArrayNode assignments = stored.putArray("podSetAssignments");
        for (Admission.Charge charge : admission.charges()) {
            ObjectNode assignment = assignments
                    .addObject()
                    .put("name", charge.podSet())
                    .put("count", charge.count())
                    .set("flavors", Json.tree(charge.flavors()))
                    .set("resourceUsage", Json.tree(charge.total().toQuantities()));
            if (!charge.domain().isEmpty()) {
                assignment.set("topologyAssignment", Json.tree(topology(charge)));
            }
        }
        return stored;
    }

    private static TopologyAssignment topology(Admission.Charge charge) {
        List<TopologyAssignment.LevelValues> values = charge.domain().values().stream()
                .map(value -> new TopologyAssignment.LevelValues(value, null))
                .toList();
        return new TopologyAssignment(
                List.copyOf(charge.domain().keySet()),
                List.of(new TopologyAssignment.Slice(
                        1, values, new TopologyAssignment.PodCounts(charge.count(), List.of()))));
    }

    private static Admission.Charge charge(WorkloadStatus.PodSetAssignment assignment) {
        return new Admission.Charge(
                assignment.name(),
                Objects.requireNonNullElse(assignment.count(), 0),
                assignment.flavors(),
                Resources.parse(Json.tree(assignment.resourceUsage())),
                domain(assignment.topologyAssignment()));
    }

    /** Fairlead gives a pod set one domain, so it reads only the levels that have one value. */
    private static Map<String, String> domain(@Nullable TopologyAssignment topology) {
        Map<String, String> labels = new LinkedHashMap<>();
        if (topology != null && topology.slices().size() == 1) {
            List<TopologyAssignment.LevelValues> values =
                    topology.slices().get(0).valuesPerLevel();
            for (int i = 0; i < Math.min(values.size(), topology.levels().size()); i++) {
                String value = values.get(i).universal();
                if (value != null) {
                    labels.put(topology.levels().get(i), value);
                }
            }
        }
        return labels;
    }
}
