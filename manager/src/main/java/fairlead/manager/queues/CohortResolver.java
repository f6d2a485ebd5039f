package fairlead.manager.queues;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kueue.CohortSpec;
import fairlead.api.kueue.FairSharing;
import fairlead.api.kueue.ResourceGroup;
import fairlead.api.resources.Quantities;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.QuotaSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.node.ObjectNode;

/** Reads the quota of queues and cohorts, and finds the cohorts under which nothing can be admitted. */
final class CohortResolver {
    private final Map<String, Resolved<QuotaSpec>> declared = new TreeMap<>();

    CohortResolver(ObjectCache objects) {
        for (ObjectNode cohort : objects.list(HubTypes.COHORT)) {
            String name = ObjectKey.of(cohort).name();
            try {
                CohortSpec spec = Json.read(cohort.path("spec"), CohortSpec.class);
                QuotaSpec quota = quota(name, spec.parentName(), spec.fairSharing(), spec.resourceGroups());
                declared.put(name, new Resolved.Found<>(quota));
            } catch (InvalidInputException | JacksonException unreadable) {
                String text = "Cohort %s cannot be used: %s".formatted(name, Text.cause(unreadable));
                declared.put(name, Resolved.broken("InvalidCohort", text));
            }
        }
    }

    /** The cohorts that are readable and outside any cycle, as are all their ancestors. */
    List<QuotaSpec> valid() {
        return declared.values().stream()
                .flatMap(cohort -> cohort.found().stream())
                .filter(cohort -> fault(cohort.name()).isEmpty())
                .toList();
    }

    /** What is wrong with a cohort, or with one of its ancestors. */
    Optional<Problem> fault(String cohort) {
        Set<String> path = new LinkedHashSet<>();
        String name = cohort;
        for (Resolved<QuotaSpec> step = declared.get(name); step != null; step = declared.get(name)) {
            if (step.fault().isPresent()) {
                return step.fault();
            }
            if (!path.add(name)) {
                return Optional.of(new Problem(
                        "CohortCycle",
                        "Cohorts form a cycle: %s, and %s again. Change the parentName of one."
                                .formatted(String.join(", ", path), name)));
            }
            name = step.found().orElseThrow().cohort();
        }
        return Optional.empty();
    }

    /** Throws {@link InvalidInputException} with a clause that says what is wrong. */
    static QuotaSpec quota(
            String name, @Nullable String cohort, @Nullable FairSharing sharing, List<ResourceGroup> groups) {
        Map<FlavorResource, QuotaSpec.Limits> quotas = new HashMap<>();
        Set<String> covered = new HashSet<>();
        for (ResourceGroup group : groups) {
            for (String resource : group.coveredResources()) {
                if (!covered.add(resource)) {
                    throw new InvalidInputException(
                            "it covers %s twice. Keep it in one resource group.".formatted(resource));
                }
            }
            for (ResourceGroup.FlavorQuotas flavor : group.flavors()) {
                Set<String> listed = flavor.resources().stream()
                        .map(ResourceGroup.ResourceQuota::name)
                        .collect(Collectors.toSet());
                if (!listed.equals(Set.copyOf(group.coveredResources()))) {
                    throw new InvalidInputException(
                            "flavor %s lists other resources than its group covers. Make them the same."
                                    .formatted(flavor.name()));
                }
                for (ResourceGroup.ResourceQuota quota : flavor.resources()) {
                    quotas.put(new FlavorResource(flavor.name(), quota.name()), limits(quota));
                }
            }
        }
        return new QuotaSpec(name, Objects.requireNonNullElse(cohort, ""), weight(sharing), quotas);
    }

    private static QuotaSpec.Limits limits(ResourceGroup.ResourceQuota quota) {
        return new QuotaSpec.Limits(
                amount(quota.name(), quota.nominalQuota()),
                amount(quota.name(), quota.borrowingLimit()),
                amount(quota.name(), quota.lendingLimit()));
    }

    private static long amount(String resource, @Nullable Quantity quantity) {
        return quantity == null ? QuotaSpec.Limits.UNLIMITED : Quantities.parse(resource, quantity.toString());
    }

    private static double weight(@Nullable FairSharing sharing) {
        double weight = sharing == null || sharing.weight() == null
                ? 1
                : Quantities.number(sharing.weight().toString()).doubleValue();
        if (weight < 0) {
            throw new InvalidInputException("its fairSharing.weight is negative. Use 0 or more.");
        }
        return weight;
    }
}
