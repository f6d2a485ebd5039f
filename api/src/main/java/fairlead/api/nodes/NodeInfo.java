package fairlead.api.nodes;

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
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * A schedulable node.
 *
 * @param free its allocatable resources less every unfinished pod bound to it
 * @param residents the node's pods that have a required anti-affinity by hostname
 */
public record NodeInfo(
        String name,
        Map<String, String> labels,
        List<NodeTaint> taints,
        Resources allocatable,
        Resources free,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<AntiAffinityInfo> residents) {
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
    }

    public static NodeInfo empty(
            String name, Map<String, String> labels, List<NodeTaint> taints, Resources allocatable) {
        return new NodeInfo(name, labels, taints, allocatable, allocatable, List.of());
    }

    /** The node with all its allocatable resources free; empty if it is cordoned or not Ready. */
    public static Optional<NodeInfo> parse(JsonNode node) {
        if (node.at("/spec/unschedulable").asBoolean(false)
                || !Conditions.of(node.path("status")).isTrue("Ready")) {
            return Optional.empty();
        }
        return Optional.of(empty(
                ObjectKey.of(node).name(),
                Json.strings(node.at("/metadata/labels")),
                NodeTaint.parseAll(node.at("/spec/taints")),
                Resources.parse(node.at("/status/allocatable"))));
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

    public NodeInfo with(Resources nowFree, List<AntiAffinityInfo> nowResidents) {
        return new NodeInfo(name, labels, taints, allocatable, nowFree, nowResidents);
    }
}
