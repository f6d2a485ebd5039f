package fairlead.agent.core.cluster;

import fairlead.agent.core.pods.PodInfo;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.AntiAffinityInfo;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.resources.Resources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The free room on each node, and which nodes have changed since they were last reported. */
public final class NodeUsage {
    public record Changes(List<NodeInfo> nodes, List<String> removed) {}

    private record BoundPod(Resources footprint, @Nullable AntiAffinityInfo resident) {}

    private final Map<String, NodeInfo> emptyNodes = new TreeMap<>();
    private final Map<String, Map<ObjectKey, BoundPod>> podsByNode = new HashMap<>();
    private final Set<String> changed = new TreeSet<>();

    public void put(NodeInfo node) {
        // Most node updates are heartbeats, which change nothing kept here.
        if (!node.equals(emptyNodes.put(node.name(), node))) {
            changed.add(node.name());
        }
    }

    public void remove(String name) {
        if (emptyNodes.remove(name) != null) {
            changed.add(name);
        }
    }

    public void podChanged(@Nullable PodInfo before, @Nullable PodInfo after) {
        if (before != null
                && after != null
                && before.node().equals(after.node())
                && before.footprint().equals(after.footprint())
                && Objects.equals(before.resident(), after.resident())) {
            return;
        }
        if (before != null && before.isBound()) {
            podsByNode.computeIfPresent(before.node(), (node, pods) -> {
                pods.remove(before.key());
                return pods.isEmpty() ? null : pods;
            });
            changed.add(before.node());
        }
        if (after != null && after.isBound()) {
            podsByNode
                    .computeIfAbsent(after.node(), node -> new TreeMap<>())
                    .put(after.key(), new BoundPod(after.footprint(), after.resident()));
            changed.add(after.node());
        }
    }

    public List<NodeInfo> takeAll() {
        changed.clear();
        return emptyNodes.values().stream().map(this::occupied).toList();
    }

    public Changes takeChanges() {
        List<NodeInfo> nodes = new ArrayList<>();
        List<String> removed = new ArrayList<>();
        for (String name : changed) {
            NodeInfo node = emptyNodes.get(name);
            if (node == null) {
                removed.add(name);
            } else {
                nodes.add(occupied(node));
            }
        }
        changed.clear();
        return new Changes(nodes, removed);
    }

    private NodeInfo occupied(NodeInfo node) {
        Collection<BoundPod> pods =
                podsByNode.getOrDefault(node.name(), Map.of()).values();
        return node.with(
                node.free().minus(pods.stream().map(BoundPod::footprint).reduce(Resources.NONE, Resources::plus)),
                pods.stream().map(BoundPod::resident).filter(Objects::nonNull).toList());
    }
}
