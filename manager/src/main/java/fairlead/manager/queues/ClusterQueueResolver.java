package fairlead.manager.queues;

import fairlead.api.InvalidInputException;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.kinds.PodSetInfo;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kueue.ClusterQueueSpec;
import fairlead.api.kueue.ResourceGroup;
import fairlead.api.nodes.NodeTaint;
import fairlead.api.worker.PlacementRules;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.queue.Flavor;
import fairlead.manager.scheduler.queue.PreemptionPolicy;
import fairlead.manager.scheduler.quota.QuotaSpec;
import fairlead.manager.scheduler.quota.QuotaTrees;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Resolves each ClusterQueue's quota, flavors and rules. A fault is worded for the queue's Active condition. */
final class ClusterQueueResolver {
    record ClusterQueues(Map<String, Resolved<ClusterQueueInfo>> byName, QuotaTrees trees) {}

    private ClusterQueueResolver() {}

    static ClusterQueues resolveAll(ObjectCache objects) {
        CohortResolver cohorts = new CohortResolver(objects);
        Map<String, Resolved<ClusterQueueInfo>> byName = new TreeMap<>();
        List<QuotaSpec> quotas = new ArrayList<>();
        for (ObjectNode queue : objects.list(HubTypes.CLUSTER_QUEUE)) {
            String name = ObjectKey.of(queue).name();
            try {
                ClusterQueueSpec spec = Json.read(queue.path("spec"), ClusterQueueSpec.class);
                QuotaSpec quota =
                        CohortResolver.quota(name, spec.cohortName(), spec.fairSharing(), spec.resourceGroups());
                Optional<Problem> fault = cohorts.fault(quota.cohort());
                if (fault.isEmpty()) {
                    quotas.add(quota);
                }
                byName.put(
                        name, fault.isPresent() ? new Resolved.Broken<>(fault.get()) : resolve(queue, spec, objects));
            } catch (InvalidInputException | JacksonException unreadable) {
                byName.put(name, invalid(name, Text.cause(unreadable)));
            }
        }
        return new ClusterQueues(byName, new QuotaTrees(List.copyOf(quotas), cohorts.valid()));
    }

    static Resolved<ClusterQueueInfo> stopped(String queue) {
        return Resolved.broken("Stopped", "ClusterQueue %s is stopped. Set its stopPolicy to None.".formatted(queue));
    }

    private static Resolved<ClusterQueueInfo> resolve(ObjectNode object, ClusterQueueSpec spec, ObjectCache objects) {
        Meta queue = Meta.of(object);
        String name = queue.name();
        if (queue.deleting()) {
            String text = "ClusterQueue %s is being deleted, and goes once no job holds its quota. Use another queue.";
            return Resolved.broken("Terminating", text.formatted(name));
        }
        if (QueueCatalog.isStopped(object)) {
            return stopped(name);
        }
        Set<String> flavors = QueueCatalog.resourcesByFlavor(object).keySet();
        return groups(name, spec, objects)
                .flatMap(groups -> AdmissionChecks.resolve(name, spec, flavors, objects)
                        .flatMap(checks -> info(queue, spec, groups, checks)));
    }

    private static Resolved<ClusterQueueInfo> info(
            Meta queue,
            ClusterQueueSpec spec,
            List<ClusterQueueInfo.ResourceGroup> groups,
            ClusterQueueInfo.Checks checks) {
        if (checks.dispatcher().isEmpty() && queue.annotations().containsKey(Names.REQUIRED_CLUSTERS_ANNOTATION)) {
            String text =
                    "it has %s, but runs its jobs on the hub. Give it a MultiKueue admission check, or remove the annotation.";
            return invalid(queue.name(), text.formatted(Names.REQUIRED_CLUSTERS_ANNOTATION));
        }
        return new Resolved.Found<>(new ClusterQueueInfo(
                queue.name(),
                spec.queueingStrategy() == ClusterQueueSpec.QueueingStrategy.STRICT_FIFO,
                groups,
                checks,
                fungibility(spec.flavorFungibility()),
                preemption(spec.preemption()),
                PlacementRules.DEFAULT.overriddenBy(queue.annotations())));
    }

    static Flavor flavor(ObjectNode flavor, ObjectCache objects) {
        return new Flavor(
                ObjectKey.of(flavor).name(),
                Json.strings(flavor.at("/spec/nodeLabels")),
                NodeTaint.parseAll(flavor.at("/spec/nodeTaints")),
                PodSetInfo.asStored(flavor.at("/spec/tolerations")),
                objects.get(HubTypes.TOPOLOGY, topologyOf(flavor)).stream()
                        .flatMap(topology -> topology.at("/spec/levels").valueStream())
                        .map(level -> Json.text(level.path("nodeLabel")))
                        .toList());
    }

    static <T> Resolved<T> invalid(String queue, String cause) {
        return Resolved.broken("InvalidSpec", "ClusterQueue %s cannot be used: %s".formatted(queue, cause));
    }

    private static String topologyOf(JsonNode flavor) {
        return Json.text(flavor.at("/spec/topologyName"));
    }

    private static Resolved<List<ClusterQueueInfo.ResourceGroup>> groups(
            String queue, ClusterQueueSpec spec, ObjectCache objects) {
        List<ClusterQueueInfo.ResourceGroup> groups = new ArrayList<>();
        for (ResourceGroup group : spec.resourceGroups()) {
            List<Flavor> flavors = new ArrayList<>();
            for (ResourceGroup.FlavorQuotas entry : group.flavors()) {
                String subject = "ClusterQueue %s names ResourceFlavor %s".formatted(queue, entry.name());
                ObjectNode object = objects.get(HubTypes.FLAVOR, entry.name()).orElse(null);
                if (object == null) {
                    return Resolved.broken("FlavorNotFound", subject + ", which does not exist. Create it.");
                }
                Flavor flavor = flavor(object, objects);
                String topology = topologyOf(object);
                if (!topology.isEmpty() && flavor.levels().isEmpty()) {
                    return Resolved.broken(
                            "TopologyNotFound",
                            "%s, whose Topology %s does not exist. Create it.".formatted(subject, topology));
                }
                flavors.add(flavor);
            }
            groups.add(new ClusterQueueInfo.ResourceGroup(group.coveredResources(), List.copyOf(flavors)));
        }
        return new Resolved.Found<>(List.copyOf(groups));
    }

    private static ClusterQueueInfo.Fungibility fungibility(ClusterQueueSpec.@Nullable FlavorFungibility spec) {
        return spec == null
                ? ClusterQueueInfo.Fungibility.DEFAULT
                : new ClusterQueueInfo.Fungibility(
                        spec.whenCanBorrow() != ClusterQueueSpec.FlavorSearch.TRY_NEXT_FLAVOR,
                        spec.whenCanPreempt() == ClusterQueueSpec.FlavorSearch.MAY_STOP_SEARCH,
                        spec.preference() == ClusterQueueSpec.FlavorPreference.PREEMPTION_OVER_BORROWING);
    }

    private static PreemptionPolicy preemption(ClusterQueueSpec.@Nullable Preemption spec) {
        if (spec == null) {
            return PreemptionPolicy.NEVER;
        }
        ClusterQueueSpec.BorrowWithinCohort borrowing = spec.borrowWithinCohort();
        return new PreemptionPolicy(
                switch (Objects.requireNonNullElse(
                        spec.withinClusterQueue(), ClusterQueueSpec.WithinQueuePolicy.NEVER)) {
                    case NEVER -> PreemptionPolicy.Reach.NOBODY;
                    case LOWER_PRIORITY -> PreemptionPolicy.Reach.LOWER_PRIORITY;
                    case LOWER_OR_NEWER_EQUAL_PRIORITY -> PreemptionPolicy.Reach.LOWER_OR_NEWER;
                },
                switch (Objects.requireNonNullElse(spec.reclaimWithinCohort(), ClusterQueueSpec.ReclaimPolicy.NEVER)) {
                    case NEVER -> PreemptionPolicy.Reach.NOBODY;
                    case LOWER_PRIORITY -> PreemptionPolicy.Reach.LOWER_PRIORITY;
                    case ANY -> PreemptionPolicy.Reach.ANYBODY;
                },
                borrowing != null && borrowing.policy() == ClusterQueueSpec.BorrowPolicy.LOWER_PRIORITY
                        ? OptionalInt.of(
                                Objects.requireNonNullElse(borrowing.maxPriorityThreshold(), Integer.MAX_VALUE))
                        : OptionalInt.empty());
    }
}
