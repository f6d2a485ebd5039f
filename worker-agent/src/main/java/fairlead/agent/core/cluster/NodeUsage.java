package fairlead.agent.core.cluster;

import fairlead.agent.core.pods.PodInfo;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.Message;
import fairlead.api.resources.Resources;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The free room on each node, and which nodes have changed since they were last reported. */
public final class NodeUsage {
    private final Map<String, NodeInfo> emptyNodes = new TreeMap<>();
    private final Map<String, Map<ObjectKey, PodInfo>> podsByNode = new HashMap<>();
    private final Set<String> changed = new TreeSet<>();

    public void observe(Change change) {
        String name = change.key().name();
        NodeInfo node = change instanceof Change.Stored stored
                ? NodeInfo.parse(stored.object()).orElse(null)
                : null;
        // Most node updates are heartbeats, which change nothing kept here.
        if (!Objects.equals(node, node == null ? emptyNodes.remove(name) : emptyNodes.put(name, node))) {
            changed.add(name);
        }
    }

    public void podChanged(@Nullable PodInfo before, @Nullable PodInfo after) {
        boolean takesSameRoom = before != null
                && after != null
                && before.node().equals(after.node())
                && before.footprint().equals(after.footprint())
                && Objects.equals(before.resident(), after.resident());
        if (before != null && before.isBound()) {
            podsByNode.computeIfPresent(before.node(), (node, pods) -> {
                pods.remove(before.key());
                return pods.isEmpty() ? null : pods;
            });
        }
        if (after != null && after.isBound()) {
            podsByNode.computeIfAbsent(after.node(), node -> new TreeMap<>()).put(after.key(), after);
        }
        if (!takesSameRoom) {
            Stream.of(before, after)
                    .filter(pod -> pod != null && pod.isBound())
                    .forEach(pod -> changed.add(pod.node()));
        }
    }

    public List<NodeInfo> takeAll() {
        changed.clear();
        return emptyNodes.values().stream().map(this::occupied).toList();
    }

    /** The changed nodes travel with the attempts' reports, so that the manager counts a bound pod exactly once. */
    public Optional<Message.Delta> takeDelta(List<AttemptReport> reports) {
        if (changed.isEmpty() && reports.isEmpty()) {
            return Optional.empty();
        }
        List<NodeInfo> nodes = changed.stream()
                .map(emptyNodes::get)
                .filter(Objects::nonNull)
                .map(this::occupied)
                .toList();
        List<String> removed =
                changed.stream().filter(name -> !emptyNodes.containsKey(name)).toList();
        changed.clear();
        return Optional.of(new Message.Delta(nodes, removed, reports));
    }

    private NodeInfo occupied(NodeInfo node) {
        Collection<PodInfo> pods =
                podsByNode.getOrDefault(node.name(), Map.of()).values();
        return node.with(
                node.free().minus(pods.stream().map(PodInfo::footprint).reduce(Resources.NONE, Resources::plus)),
                pods.stream().map(PodInfo::resident).filter(Objects::nonNull).toList());
    }
}
