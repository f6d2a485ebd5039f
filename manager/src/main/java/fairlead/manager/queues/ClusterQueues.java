package fairlead.manager.queues;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kueue.AdmissionCheckSpec;
import fairlead.api.kueue.ClusterQueueSpec;
import fairlead.api.kueue.MultiKueueConfigSpec;
import fairlead.api.kueue.ResourceGroup;
import fairlead.api.nodes.NodeTaint;
import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.Flavor;
import fairlead.manager.scheduler.QuotaQueue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Resolves a ClusterQueue's flavors and admission check. The reasons are those of its Active condition. */
public final class ClusterQueues {
    private ClusterQueues() {}

    static Resolved<QuotaQueue> resolve(String name, ClusterQueueSpec spec, Shelf shelf) {
        if (Catalog.isStopped(spec.stopPolicy())) {
            return Resolved.broken(
                    "Stopped", "ClusterQueue %s is stopped. Set its stopPolicy to None.".formatted(name));
        }
        return groups(name, spec, shelf)
                .then(groups -> check(name, spec, shelf)
                        .then(check -> (check.isEmpty()
                                        ? new Resolved.Found<>(List.<String>of())
                                        : clusters(check, shelf))
                                .orBlame("AdmissionCheckInactive")
                                .then(clusters -> new Resolved.Found<>(new QuotaQueue(
                                        name,
                                        spec.queueingStrategy() == ClusterQueueSpec.QueueingStrategy.STRICT_FIFO,
                                        groups,
                                        check,
                                        clusters)))));
    }

    /** The clusters behind a MultiKueue admission check. */
    public static Resolved<List<String>> clusters(String check, Shelf shelf) {
        AdmissionCheckSpec.Parameters parameters = shelf.spec(
                        HubTypes.CHECK, ObjectKey.cluster(check), AdmissionCheckSpec.class)
                .map(AdmissionCheckSpec::parameters)
                .orElse(null);
        if (parameters == null
                || !parameters.kind().equals(HubTypes.CONFIG.kind())
                || !parameters.apiGroup().equals(HubTypes.CONFIG.group())) {
            return Resolved.broken(
                    "BadConfig",
                    "AdmissionCheck %s names no MultiKueueConfig. Name one in its spec.parameters.".formatted(check));
        }
        return shelf.spec(HubTypes.CONFIG, ObjectKey.cluster(parameters.name()), MultiKueueConfigSpec.class)
                .<Resolved<List<String>>>map(config -> new Resolved.Found<>(config.clusters()))
                .orElseGet(() -> Resolved.broken(
                        "BadConfig",
                        "AdmissionCheck %s names MultiKueueConfig %s, which does not exist. Create it."
                                .formatted(check, parameters.name())));
    }

    public static boolean isHubLocal(JsonNode clusterQueue) {
        return clusterQueue.at("/spec/admissionChecksStrategy/admissionChecks").isEmpty();
    }

    public static boolean isMultiKueue(JsonNode check) {
        return Json.text(check.at("/spec/controllerName")).equals(Names.MANAGED_BY);
    }

    static Optional<Flavor> flavor(String name, Shelf shelf) {
        return shelf.get(HubTypes.FLAVOR, name)
                .map(flavor -> new Flavor(
                        name,
                        Json.strings(flavor.at("/spec/nodeLabels")),
                        NodeTaint.parseAll(flavor.at("/spec/nodeTaints")),
                        tolerations(flavor)));
    }

    /** Without empty fields: an API server drops those, and what was injected must be found again to be undone. */
    private static JsonNode tolerations(JsonNode flavor) {
        JsonNode tolerations = flavor.at("/spec/tolerations").deepCopy();
        for (JsonNode toleration : tolerations) {
            if (toleration instanceof ObjectNode fields) {
                fields.removeIf(value -> Json.text(value).isEmpty());
            }
        }
        return tolerations;
    }

    private static Resolved<List<QuotaQueue.Group>> groups(String queue, ClusterQueueSpec spec, Shelf shelf) {
        List<QuotaQueue.Group> groups = new ArrayList<>();
        Set<String> covered = new HashSet<>();
        for (ResourceGroup group : spec.resourceGroups()) {
            for (String resource : group.coveredResources()) {
                if (!covered.add(resource)) {
                    return invalid(queue, "it covers %s twice. Keep it in one resource group.".formatted(resource));
                }
            }
            List<QuotaQueue.Quota> quotas = new ArrayList<>();
            for (ResourceGroup.FlavorQuotas entry : group.flavors()) {
                Optional<Flavor> flavor = flavor(entry.name(), shelf);
                if (flavor.isEmpty()) {
                    return Resolved.broken(
                            "FlavorNotFound",
                            "ClusterQueue %s names ResourceFlavor %s, which does not exist. Create it."
                                    .formatted(queue, entry.name()));
                }
                Map<String, String> nominal = new HashMap<>();
                entry.resources()
                        .forEach(quota ->
                                nominal.put(quota.name(), quota.nominalQuota().toString()));
                if (!nominal.keySet().equals(Set.copyOf(group.coveredResources()))) {
                    return invalid(
                            queue,
                            "flavor %s lists other resources than its group covers. Make them the same."
                                    .formatted(entry.name()));
                }
                quotas.add(new QuotaQueue.Quota(flavor.get(), Resources.parse(nominal)));
            }
            groups.add(new QuotaQueue.Group(group.coveredResources(), List.copyOf(quotas)));
        }
        return new Resolved.Found<>(List.copyOf(groups));
    }

    private static Resolved<String> check(String queue, ClusterQueueSpec spec, Shelf shelf) {
        List<ClusterQueueSpec.AdmissionCheckRule> rules = spec.admissionChecksStrategy() == null
                ? List.of()
                : spec.admissionChecksStrategy().admissionChecks();
        for (ClusterQueueSpec.AdmissionCheckRule rule : rules) {
            String subject = "ClusterQueue %s names AdmissionCheck %s".formatted(queue, rule.name());
            Optional<ObjectNode> check = shelf.get(HubTypes.CHECK, rule.name());
            if (check.isEmpty()) {
                return Resolved.broken("AdmissionCheckNotFound", subject + ", which does not exist. Create it.");
            }
            if (!isMultiKueue(check.get())) {
                return Resolved.broken(
                        "Unsupported",
                        subject
                                + " of another controller. Fairlead cannot wait for such checks; remove it from the queue.");
            }
            if (!rule.onFlavors().isEmpty() && !rule.onFlavors().containsAll(flavorNames(spec))) {
                return Resolved.broken(
                        "MultiKueueAdmissionCheckAppliedPerFlavor",
                        subject + " for some flavors only. Remove its onFlavors.");
            }
        }
        if (rules.isEmpty()) {
            return new Resolved.Found<>("");
        }
        return rules.size() == 1
                ? new Resolved.Found<>(rules.get(0).name())
                : Resolved.broken(
                        "MultipleMultiKueueAdmissionChecks",
                        "ClusterQueue %s has several MultiKueue admission checks. Keep one.".formatted(queue));
    }

    private static List<String> flavorNames(ClusterQueueSpec spec) {
        return spec.resourceGroups().stream()
                .flatMap(group -> group.flavors().stream())
                .map(ResourceGroup.FlavorQuotas::name)
                .toList();
    }

    static <T> Resolved<T> invalid(String queue, String cause) {
        return Resolved.broken("InvalidSpec", "ClusterQueue %s cannot be used: %s".formatted(queue, cause));
    }
}
