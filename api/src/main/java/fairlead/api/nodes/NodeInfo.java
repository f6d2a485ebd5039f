package fairlead.api.nodes;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import fairlead.api.FrozenMap;
import fairlead.api.Json;
import fairlead.api.Names;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.ObjectKey;
import fairlead.api.resources.Resources;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import tools.jackson.databind.JsonNode;

/**
 * A node. One without pod slots takes no pods: it is cordoned or not Ready, and counts only for rules between pods, or
 * it is one of the {@link QuotaNodes}.
 *
 * @param free its allocatable resources less every unfinished pod bound to it, placeholders aside
 * @param residents the node's pods that a waiting job's rules between pods may concern
 */
public record NodeInfo(
        String name,
        Map<String, String> labels,
        List<NodeTaint> taints,
        Resources allocatable,
        Resources free,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<InterPodRules> residents,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Placeholder> placeholders) {
    /** A pod of negative priority that only keeps a node busy, and that the worker's scheduler evicts for real work. */
    public record Placeholder(int priority, Resources footprint) {
        public Placeholder {
            Objects.requireNonNull(footprint, "footprint");
        }
    }

    public NodeInfo {
        Objects.requireNonNull(name, "name");
        Objects.requireNonNull(allocatable, "allocatable");
        Objects.requireNonNull(free, "free");
        // Nodes share few distinct label values, so interning them saves most of their memory.
        labels = labels == null || labels instanceof FrozenMap<String>
                ? Json.orEmpty(labels)
                : FrozenMap.of(labels, String::intern);
        taints = Json.orEmpty(taints);
        residents = Json.orEmpty(residents);
        placeholders = Json.orEmpty(placeholders);
    }

    public static NodeInfo empty(
            String name, Map<String, String> labels, List<NodeTaint> taints, Resources allocatable) {
        return new NodeInfo(name, labels, taints, allocatable, allocatable, List.of(), List.of());
    }

    /** The node with all its allocatable resources free. It has none if it is cordoned or not Ready. */
    public static NodeInfo parse(JsonNode node) {
        boolean isOpen = !node.at("/spec/unschedulable").asBoolean(false)
                && Conditions.of(node.path("status")).isTrue("Ready");
        return empty(
                ObjectKey.of(node).name(),
                Json.strings(node.at("/metadata/labels")),
                NodeTaint.parseAll(node.at("/spec/taints")),
                isOpen ? Resources.parse(node.at("/status/allocatable")) : Resources.NONE);
    }

    @JsonIgnore
    public boolean isSchedulable() {
        return allocatable.get(Resources.PODS) > 0;
    }

    /** What is free for a pod that evicts only the placeholders below this priority. */
    public Resources freeBelow(int priority) {
        return placeholders.stream()
                .filter(pod -> pod.priority() >= priority)
                .map(Placeholder::footprint)
                .reduce(free, Resources::minus);
    }

    public NodeInfo withPlaceholders(List<Placeholder> pods) {
        return new NodeInfo(name, labels, taints, allocatable, free, residents, pods);
    }

    public NodeInfo less(Resources used) {
        return with(free.minus(used), residents);
    }

    /** The node once the pods of the Workload with this UID have gone, which take {@code bound} together. */
    public NodeInfo withoutPodsOf(String uid, Resources bound) {
        return with(
                allocatable.minus(allocatable.minus(free).minus(bound)),
                residents.isEmpty()
                        ? residents
                        : residents.stream()
                                .filter(pod -> !uid.equals(pod.labels().get(Names.WORKLOAD_UID_LABEL)))
                                .toList());
    }

    public NodeInfo with(Resources nowFree, List<InterPodRules> nowResidents) {
        return new NodeInfo(name, labels, taints, allocatable, nowFree, nowResidents, placeholders);
    }
}
