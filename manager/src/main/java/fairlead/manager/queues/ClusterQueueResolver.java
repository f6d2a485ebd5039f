package fairlead.manager.queues;

import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kinds.PodSetInfo;
import fairlead.api.kube.Meta;
import fairlead.api.kueue.queue.ClusterQueueSpec;
import fairlead.api.kueue.queue.ResourceGroup;
import fairlead.api.nodes.NodeTaint;
import fairlead.api.worker.PlacementRules;
import fairlead.manager.scheduler.queue.ClusterQueueInfo;
import fairlead.manager.scheduler.queue.Flavor;
import fairlead.manager.scheduler.queue.PreemptionPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Resolves a ClusterQueue's flavors and rules. The reasons are those of its Active condition. */
final class ClusterQueueResolver {
    private ClusterQueueResolver() {}

    static Resolved<ClusterQueueInfo> resolve(Meta queue, ClusterQueueSpec spec, ObjectCache shelf) {
        String name = queue.name();
        if (queue.deleting()) {
            return Resolved.broken(
                    "Terminating",
                    "ClusterQueue %s is being deleted, and goes once no job holds its quota. Use another queue."
                            .formatted(name));
        }
        if (QueueCatalog.isStopped(spec.stopPolicy())) {
            return Resolved.broken(
                    "Stopped", "ClusterQueue %s is stopped. Set its stopPolicy to None.".formatted(name));
        }
        return groups(name, spec, shelf)
                .flatMap(groups -> AdmissionChecks.resolve(name, spec, shelf)
                        .flatMap(checks -> checks.dispatcher().isEmpty()
                                        && queue.annotations().containsKey(Names.REQUIRED_CLUSTERS_ANNOTATION)
                                ? invalid(
                                        name,
                                        "it has %s, but runs its jobs on the hub. Give it a MultiKueue admission check, or remove the annotation."
                                                .formatted(Names.REQUIRED_CLUSTERS_ANNOTATION))
                                : new Resolved.Found<>(new ClusterQueueInfo(
                                        name,
                                        spec.queueingStrategy() == ClusterQueueSpec.QueueingStrategy.STRICT_FIFO,
                                        groups,
                                        checks,
                                        fungibility(spec.flavorFungibility()),
                                        preemption(spec.preemption()),
                                        PlacementRules.DEFAULT.overriddenBy(queue.annotations())))));
    }

    static Optional<Flavor> flavor(String name, ObjectCache shelf) {
        return shelf.get(HubTypes.FLAVOR, name)
                .map(flavor -> new Flavor(
                        name,
                        Json.strings(flavor.at("/spec/nodeLabels")),
                        NodeTaint.parseAll(flavor.at("/spec/nodeTaints")),
                        PodSetInfo.asStored(flavor.at("/spec/tolerations")),
                        shelf.get(HubTypes.TOPOLOGY, topologyOf(flavor)).stream()
                                .flatMap(topology -> topology.at("/spec/levels").valueStream())
                                .map(level -> Json.text(level.path("nodeLabel")))
                                .toList()));
    }

    static <T> Resolved<T> invalid(String queue, String cause) {
        return Resolved.broken("InvalidSpec", "ClusterQueue %s cannot be used: %s".formatted(queue, cause));
    }

    private static String topologyOf(JsonNode flavor) {
        return Json.text(flavor.at("/spec/topologyName"));
    }

    private static Resolved<List<ClusterQueueInfo.ResourceGroup>> groups(
            String queue, ClusterQueueSpec spec, ObjectCache shelf) {
        List<ClusterQueueInfo.ResourceGroup> groups = new ArrayList<>();
        for (ResourceGroup group : spec.resourceGroups()) {
            List<Flavor> flavors = new ArrayList<>();
            for (ResourceGroup.FlavorQuotas entry : group.flavors()) {
                String subject = "ClusterQueue %s names ResourceFlavor %s".formatted(queue, entry.name());
                Flavor flavor = flavor(entry.name(), shelf).orElse(null);
                if (flavor == null) {
                    return Resolved.broken("FlavorNotFound", subject + ", which does not exist. Create it.");
                }
                String topology =
                        topologyOf(shelf.get(HubTypes.FLAVOR, entry.name()).orElseThrow());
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
