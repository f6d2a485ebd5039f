package fairlead.api.nodes;

import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.ObjectKey;
import fairlead.api.resources.Resources;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** A schedulable node. {@code free} is its allocatable resources less every unfinished pod bound to it. */
public record NodeRoom(
        String name, Map<String, String> labels, List<NodeTaint> taints, Resources allocatable, Resources free) {
    public NodeRoom {
        Objects.requireNonNull(name, "name");
        Objects.requireNonNull(allocatable, "allocatable");
        Objects.requireNonNull(free, "free");
        labels = Json.orEmpty(labels);
        taints = Json.orEmpty(taints);
    }

    /** The node as if empty; nothing if it is cordoned or not Ready. */
    public static Optional<NodeRoom> parse(JsonNode node) {
        if (node.at("/spec/unschedulable").asBoolean(false)
                || !Conditions.of(node.path("status")).isTrue("Ready")) {
            return Optional.empty();
        }
        Resources allocatable = Resources.parse(node.at("/status/allocatable"));
        return Optional.of(new NodeRoom(
                ObjectKey.of(node).name(),
                Json.strings(node.at("/metadata/labels")),
                NodeTaint.parseAll(node.at("/spec/taints")),
                allocatable,
                allocatable));
    }

    public NodeRoom less(Resources used) {
        return new NodeRoom(name, labels, taints, allocatable, free.minus(used));
    }
}
