package fairlead.manager.queues;

import fairlead.api.Json;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ResourceType;
import fairlead.api.worker.PlacementRules;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.quota.QuotaTrees;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Kueue's settings that Fairlead accepts but does not act on. Each is reported on the object that has it. */
public final class IgnoredFields {
    /** A field, and the value with which it has no effect in Kueue either. */
    private record Field(String path, String neutral) {
        boolean isSetIn(JsonNode object) {
            String value = Json.text(object.at(path));
            return !value.isEmpty() && !value.equals(neutral);
        }
    }

    private static final Field WEIGHT = new Field("/spec/fairSharing/weight", "1");

    private static final Map<ResourceType, List<Field>> FIELDS = Map.of(
            HubTypes.CLUSTER_QUEUE,
            List.of(
                    new Field("/spec/admissionScope/admissionMode", "NoAdmissionFairSharing"),
                    new Field("/spec/concurrentAdmissionPolicy/migration/mode", "")),
            HubTypes.LOCAL_QUEUE,
            List.of(WEIGHT),
            HubTypes.CONFIG,
            List.of(new Field("/spec/quotaManagement", "Manual")));

    private IgnoredFields() {}

    /** The paths of the ignored fields that the object sets. */
    public static List<String> in(ResourceType type, JsonNode object) {
        return FIELDS.getOrDefault(type, List.of()).stream()
                .filter(field -> field.isSetIn(object))
                .map(field -> field.path().substring(1).replace('/', '.'))
                .toList();
    }

    /** A ClusterQueue's ignored fields, and its settings that have no effect under the present configuration. */
    public static List<String> inQueue(JsonNode object, QueueCatalog catalog) {
        List<String> fields = new ArrayList<>(in(HubTypes.CLUSTER_QUEUE, object));
        if (!catalog.policy().rules().sharesFairly()) {
            Stream.concat(
                            Stream.of("spec.fairSharing.weight").filter(field -> WEIGHT.isSetIn(object)),
                            weightedCohorts(Json.text(object.at("/spec/cohortName")), catalog.trees())
                                    .map(cohort -> "spec.fairSharing.weight of Cohort " + cohort))
                    .forEach(field -> fields.add(field + " while fairSharing is off in the Configuration"));
        }
        Meta meta = Meta.of(object);
        catalog.clusterQueue(meta.name())
                .found()
                .filter(ClusterQueueInfo::isHubLocal)
                .ifPresent(queue -> Stream.concat(
                                meta.annotations().keySet().stream().filter(PlacementRules.ANNOTATIONS::contains),
                                queue.resourceGroups().stream()
                                        .flatMap(group -> group.flavors().stream())
                                        .filter(flavor -> !flavor.levels().isEmpty())
                                        .map(flavor -> "spec.topologyName of ResourceFlavor " + flavor.name()))
                        .forEach(setting -> fields.add(setting + " in a queue that runs jobs on the hub")));
        return fields;
    }

    /** The ignored fields of an object that has no status, worded for the object that refers to it. */
    public static List<String> inReferenced(ResourceType type, String name, ObjectCache objects) {
        return objects.get(type, name).stream()
                .flatMap(object -> in(type, object).stream())
                .map(field -> "%s of %s %s".formatted(field, type.kind(), name))
                .toList();
    }

    /** This cohort and its ancestors, if they have a weight. A Cohort has no conditions, so its queues report that. */
    private static Stream<String> weightedCohorts(String name, QuotaTrees trees) {
        return trees.cohorts().stream()
                .filter(cohort -> cohort.name().equals(name))
                .flatMap(cohort -> Stream.concat(
                        Stream.of(name).filter(any -> cohort.weight() != 1), weightedCohorts(cohort.cohort(), trees)));
    }
}
