package fairlead.agent.core;

import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeRoom;
import fairlead.api.resources.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The free room on each node, and which nodes have changed since they were last reported. */
final class NodeLedger {
    record Changes(List<NodeRoom> nodes, List<String> removed) {}

    private final Map<String, NodeRoom> emptyNodes = new TreeMap<>();
    private final Map<String, Map<ObjectKey, Resources>> podsByNode = new HashMap<>();
    private final Set<String> changed = new TreeSet<>();

    void put(NodeRoom node) {
        // Most node updates are heartbeats, which change nothing kept here.
        if (!node.equals(emptyNodes.put(node.name(), node))) {
            changed.add(node.name());
        }
    }

    void remove(String name) {
        if (emptyNodes.remove(name) != null) {
            changed.add(name);
        }
    }

    void podChanged(@Nullable PodFacts before, @Nullable PodFacts after) {
        if (before != null
                && after != null
                && before.node().equals(after.node())
                && before.footprint().equals(after.footprint())) {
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
            podsByNode.computeIfAbsent(after.node(), node -> new HashMap<>()).put(after.key(), after.footprint());
            changed.add(after.node());
        }
    }

    List<NodeRoom> takeAll() {
        changed.clear();
        return emptyNodes.values().stream().map(this::occupied).toList();
    }

    Changes takeChanges() {
        List<NodeRoom> nodes = new ArrayList<>();
        List<String> removed = new ArrayList<>();
        for (String name : changed) {
            NodeRoom node = emptyNodes.get(name);
            if (node == null) {
                removed.add(name);
            } else {
                nodes.add(occupied(node));
            }
        }
        changed.clear();
        return new Changes(nodes, removed);
    }

    private NodeRoom occupied(NodeRoom node) {
        return node.less(podsByNode.getOrDefault(node.name(), Map.of()).values().stream()
                .reduce(Resources.NONE, Resources::plus));
    }
}
