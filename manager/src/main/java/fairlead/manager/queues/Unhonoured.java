package fairlead.manager.queues;

import fairlead.api.Json;
import fairlead.api.kube.ResourceType;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Kueue's settings that Fairlead accepts but does not act on. Each is reported on the object that has it. */
public final class Unhonoured {
    /** A field, and the value at which it asks for nothing. */
    private record Field(String path, String idle) {}

    private static final Map<ResourceType, List<Field>> FIELDS = Map.of(
            HubTypes.CLUSTER_QUEUE,
            List.of(
                    new Field("/spec/cohortName", ""),
                    new Field("/spec/preemption/withinClusterQueue", "Never"),
                    new Field("/spec/preemption/reclaimWithinCohort", "Never"),
                    new Field("/spec/preemption/borrowWithinCohort/policy", "Never"),
                    new Field("/spec/flavorFungibility/whenCanBorrow", "MayStopSearch"),
                    new Field("/spec/flavorFungibility/whenCanPreempt", "TryNextFlavor"),
                    new Field("/spec/fairSharing/weight", "1"),
                    new Field("/spec/admissionScope/admissionMode", "NoAdmissionFairSharing"),
                    new Field("/spec/concurrentAdmissionPolicy/migration/mode", "")),
            HubTypes.LOCAL_QUEUE,
            List.of(new Field("/spec/fairSharing/weight", "1")),
            HubTypes.FLAVOR,
            List.of(new Field("/spec/topologyName", "")),
            HubTypes.CONFIG,
            List.of(new Field("/spec/quotaManagement", "Manual")));

    private Unhonoured() {}

    /** The object's own such fields. */
    public static List<String> in(ResourceType type, JsonNode object) {
        return FIELDS.getOrDefault(type, List.of()).stream()
                .filter(field -> {
                    String value = Json.text(object.at(field.path()));
                    return !value.isEmpty() && !value.equals(field.idle());
                })
                .map(field -> field.path().substring(1).replace('/', '.'))
                .toList();
    }

    /** Those of an object that has no status of its own, for the object that refers to it to report. */
    public static List<String> inReferenced(ResourceType type, String name, Shelf shelf) {
        return shelf.get(type, name).stream()
                .flatMap(object -> in(type, object).stream())
                .map(field -> "%s of %s %s".formatted(field, type.kind(), name))
                .toList();
    }
}
