package fairlead.manager.webhook.queues;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.api.resources.Quantities;
import fairlead.api.worker.KeepFinished;
import fairlead.api.worker.OnWorkerLost;
import fairlead.api.worker.PlacementRules;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** What Kueue's webhooks refuse in a ClusterQueue or a Cohort, beyond what the CRDs do. Pure. */
final class QuotaRules {
    private static final String GROUPS = "spec.resourceGroups";
    private static final int MAX_FLAVORS_OR_RESOURCES = 256;
    private static final int MAX_QUOTAS_IN_GROUP = 512;
    /** Shares are divided by the weight. */
    private static final BigDecimal NEGLIGIBLE_WEIGHT = new BigDecimal("1e-9");

    private final JsonNode spec;
    private final FieldErrors faults;
    private final boolean isCohort;
    private final String parent;
    private final Set<String> resources = new HashSet<>();
    private final Set<String> flavors = new HashSet<>();

    private QuotaRules(JsonNode object, FieldErrors faults, boolean isCohort) {
        this.spec = object.path("spec");
        this.faults = faults;
        this.isCohort = isCohort;
        this.parent = Json.text(spec.path(isCohort ? "parentName" : "cohortName"));
    }

    static void checkClusterQueue(JsonNode queue, FieldErrors faults) {
        QuotaRules rules = new QuotaRules(queue, faults, false);
        rules.checkQuotas();
        rules.checkSize();
        rules.checkFlavorsOfChecks();
        faults.checkSelector("spec.namespaceSelector", queue.at("/spec/namespaceSelector"));
        faults.checkAnnotations(queue, PlacementRules.DEFAULT::overriddenBy);
        faults.checkAnnotations(queue, OnWorkerLost::in);
        faults.checkAnnotations(queue, KeepFinished::in);
    }

    static void checkCohort(JsonNode cohort, FieldErrors faults) {
        QuotaRules rules = new QuotaRules(cohort, faults, true);
        rules.checkQuotas();
        if (!rules.parent.isEmpty() && rules.parent.equals(ObjectKey.of(cohort).name())) {
            faults.add("spec.parentName", "it is its own parent. Name another Cohort, or none.");
        }
    }

    private void checkQuotas() {
        spec.path("resourceGroups").forEach(this::checkGroup);
        String where = "spec.fairSharing.weight";
        String weight = Json.text(spec.at("/fairSharing/weight"));
        if (!weight.isEmpty()) {
            faults.parse(where, () -> Quantities.number(weight))
                    .filter(number -> number.signum() != 0 && number.compareTo(NEGLIGIBLE_WEIGHT) <= 0)
                    .ifPresent(
                            number -> faults.add(where, "%s is too small. Use 0, or more than 1n.".formatted(weight)));
        }
    }

    private void checkGroup(JsonNode group) {
        List<String> covered =
                group.path("coveredResources").valueStream().map(Json::text).toList();
        for (String resource : covered) {
            faults.checkKey(GROUPS, resource);
            if (!resources.add(resource)) {
                faults.add(GROUPS, "%s is covered twice. Keep it in one group.".formatted(resource));
            }
        }
        for (JsonNode flavor : group.path("flavors")) {
            String name = Json.text(flavor.path("name"));
            if (!flavors.add(name)) {
                faults.add(GROUPS, "flavor %s is listed twice. Keep it in one group.".formatted(name));
            }
            List<String> listed = flavor.path("resources")
                    .valueStream()
                    .map(quota -> Json.text(quota.path("name")))
                    .toList();
            if (!listed.equals(covered)) {
                faults.add(
                        GROUPS,
                        "flavor %s has quota for %s. Give it the coveredResources in their order: %s."
                                .formatted(name, listed, covered));
            }
            flavor.path("resources").forEach(quota -> checkQuota(name, quota));
        }
    }

    private void checkQuota(String flavor, JsonNode quota) {
        String resource = Json.text(quota.path("name"));
        String of = " for %s in flavor %s".formatted(resource, flavor);
        Map<String, Long> amounts = new HashMap<>();
        for (String field : List.of("nominalQuota", "borrowingLimit", "lendingLimit")) {
            if (quota.hasNonNull(field)) {
                faults.parse("the " + field + of, () -> Quantities.parse(resource, Json.text(quota.path(field))))
                        .ifPresent(amount -> amounts.put(field, amount));
                if (parent.isEmpty() && !field.equals("nominalQuota")) {
                    faults.add("The %s%s needs %s. Name one, or remove the limit."
                            .formatted(field, of, isCohort ? "a parent" : "a cohort"));
                }
            }
        }
        // A Cohort also lends what its members do not use, so its own quota is no bound.
        if (!isCohort
                && amounts.getOrDefault("lendingLimit", 0L) > amounts.getOrDefault("nominalQuota", Long.MAX_VALUE)) {
            faults.add("The lendingLimit%s is %s, above the nominalQuota of %s. Lower it."
                    .formatted(of, Json.text(quota.path("lendingLimit")), Json.text(quota.path("nominalQuota"))));
        }
    }

    private void checkSize() {
        checkAtMost(MAX_FLAVORS_OR_RESOURCES, flavors.size(), "flavors");
        checkAtMost(MAX_FLAVORS_OR_RESOURCES, resources.size(), "covered resources");
        for (JsonNode group : spec.path("resourceGroups")) {
            int quotas = group.path("flavors").size()
                    * group.path("coveredResources").size();
            checkAtMost(MAX_QUOTAS_IN_GROUP, quotas, "pairs of flavor and resource in one group");
        }
    }

    private void checkAtMost(int limit, int count, String what) {
        if (count > limit) {
            faults.add(GROUPS, "there are %d %s. Use up to %d.".formatted(count, what, limit));
        }
    }

    /** A queue that has no quota yet is let through: one of Kueue's own examples is such a queue. */
    private void checkFlavorsOfChecks() {
        if (flavors.isEmpty()) {
            return;
        }
        for (JsonNode check : spec.at("/admissionChecksStrategy/admissionChecks")) {
            check.path("onFlavors")
                    .valueStream()
                    .map(Json::text)
                    .filter(flavor -> !flavors.contains(flavor))
                    .forEach(flavor -> faults.add(
                            "the onFlavors of admission check " + Json.text(check.path("name")),
                            "%s is not a flavor of this queue. Remove it, or add it to a resource group."
                                    .formatted(flavor)));
        }
    }
}
