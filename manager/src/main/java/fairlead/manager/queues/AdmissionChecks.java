package fairlead.manager.queues;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kueue.AdmissionCheckSpec;
import fairlead.api.kueue.ClusterQueueSpec;
import fairlead.api.kueue.MultiKueueConfigSpec;
import fairlead.api.nodes.Requirement;
import fairlead.api.worker.PlacementRules;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Resolves a ClusterQueue's admission checks. A fault is worded for the queue's Active condition. */
public final class AdmissionChecks {
    /** Only Kueue's own controller answers such a check, so on this hub nobody does. */
    private static final String PROVISIONING = Names.KUEUE_PREFIX + "provisioning-request";

    /** A Workload's status can record no more checks than this. */
    private static final int MAX_CHECKS = 8;

    private AdmissionChecks() {}

    public static boolean isMultiKueue(JsonNode check) {
        return controller(check).equals(Names.MANAGED_BY);
    }

    /** Why no workload can ever pass this check, if that is so. */
    public static Optional<Problem> unsupported(JsonNode check) {
        return controller(check).equals(PROVISIONING)
                ? Optional.of(new Problem(
                        "Unsupported",
                        "AdmissionCheck %s asks for provisioning requests, which Fairlead does not make. Remove it from its queues, and declare spec.elasticPools on the WorkerCluster."
                                .formatted(ObjectKey.of(check))))
                : Optional.empty();
    }

    public static List<String> namedBy(JsonNode clusterQueue) {
        return clusterQueue
                .at("/spec/admissionChecksStrategy/admissionChecks")
                .valueStream()
                .map(rule -> Json.text(rule.path("name")))
                .toList();
    }

    /** The clusters behind a MultiKueue admission check: first the listed clusters, then those that its selector matches. */
    public static Resolved<List<String>> clusters(String check, ObjectCache objects) {
        AdmissionCheckSpec.Parameters parameters = objects.get(HubTypes.CHECK, check)
                .map(object ->
                        Json.read(object.path("spec"), AdmissionCheckSpec.class).parameters())
                .orElse(null);
        if (parameters == null
                || !parameters.kind().equals(HubTypes.CONFIG.kind())
                || !parameters.apiGroup().equals(HubTypes.CONFIG.group())) {
            return Resolved.broken(
                    "BadConfig",
                    "AdmissionCheck %s names no MultiKueueConfig. Name one in its spec.parameters.".formatted(check));
        }
        return objects.get(HubTypes.CONFIG, parameters.name())
                .map(config -> members(config, objects))
                .orElseGet(() -> Resolved.broken(
                        "BadConfig",
                        "AdmissionCheck %s names MultiKueueConfig %s, which does not exist. Create it."
                                .formatted(check, parameters.name())));
    }

    /** Whether the check belongs to another controller, which has marked it Active. */
    static boolean isAnsweredByOthers(JsonNode check) {
        return !controller(check).isEmpty()
                && !isMultiKueue(check)
                && Conditions.of(check.path("status")).isTrue("Active");
    }

    static Resolved<ClusterQueueInfo.Checks> resolve(
            String queue,
            ClusterQueueSpec spec,
            Set<String> flavors,
            ObjectCache objects,
            Function<String, Resolved<List<String>>> clustersOf) {
        List<ClusterQueueSpec.AdmissionCheckRule> rules = spec.admissionChecksStrategy() == null
                ? List.of()
                : spec.admissionChecksStrategy().admissionChecks();
        if (rules.size() > MAX_CHECKS) {
            throw new InvalidInputException(
                    "a Workload can record %d admission checks. Name fewer.".formatted(MAX_CHECKS));
        }
        List<String> dispatchers = new ArrayList<>();
        Map<String, List<String>> others = new TreeMap<>();
        for (ClusterQueueSpec.AdmissionCheckRule rule : rules) {
            String subject = "ClusterQueue %s names AdmissionCheck %s".formatted(queue, rule.name());
            ObjectNode check = objects.get(HubTypes.CHECK, rule.name()).orElse(null);
            if (check == null) {
                return Resolved.broken("AdmissionCheckNotFound", subject + ", which does not exist. Create it.");
            }
            if (isMultiKueue(check)) {
                if (!rule.onFlavors().isEmpty() && !rule.onFlavors().containsAll(flavors)) {
                    return Resolved.broken(
                            "MultiKueueAdmissionCheckAppliedPerFlavor",
                            subject + " for some flavors only. Remove its onFlavors.");
                }
                dispatchers.add(rule.name());
            } else if (isAnsweredByOthers(check) && unsupported(check).isEmpty()) {
                others.put(rule.name(), rule.onFlavors());
            } else {
                String text =
                        "%s, which is not Active. Check its controller, %s.".formatted(subject, controller(check));
                return Resolved.broken(
                        "AdmissionCheckInactive",
                        unsupported(check).map(Problem::message).orElse(text));
            }
        }
        if (dispatchers.size() > 1) {
            return Resolved.broken(
                    "MultipleMultiKueueAdmissionChecks",
                    "ClusterQueue %s has several MultiKueue admission checks. Keep one.".formatted(queue));
        }
        return dispatchers.isEmpty()
                ? new Resolved.Found<>(new ClusterQueueInfo.Checks(Optional.empty(), List.of(), others))
                : clustersOf
                        .apply(dispatchers.get(0))
                        .withReason("AdmissionCheckInactive")
                        .map(names -> new ClusterQueueInfo.Checks(Optional.of(dispatchers.get(0)), names, others));
    }

    private static Resolved<List<String>> members(ObjectNode config, ObjectCache objects) {
        Meta meta = Meta.of(config);
        Set<String> names = new LinkedHashSet<>(
                Json.read(config.path("spec"), MultiKueueConfigSpec.class).clusters());
        try {
            PlacementRules.clusterSelector(meta.annotations())
                    .ifPresent(selector -> objects.list(HubTypes.WORKER_CLUSTER).stream()
                            .map(Meta::of)
                            .filter(worker -> Requirement.allMatch(selector, WorkerProfile.labelsOf(worker)))
                            .forEach(worker -> names.add(worker.name())));
            return new Resolved.Found<>(List.copyOf(names));
        } catch (InvalidInputException malformed) {
            return Resolved.broken(
                    "BadConfig",
                    "MultiKueueConfig %s cannot be used. %s".formatted(meta.name(), malformed.getMessage()));
        }
    }

    private static String controller(JsonNode check) {
        return Json.text(check.at("/spec/controllerName"));
    }
}
