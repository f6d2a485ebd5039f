package fairlead.manager.scheduler.queue;

import fairlead.api.nodes.NodeTaint;
import fairlead.api.nodes.PodShape;
import fairlead.api.nodes.PodToleration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * A ResourceFlavor: a kind of node that quota is counted in.
 *
 * @param levels the node labels of its Topology, widest first; none if it has no Topology
 */
public record Flavor(
        String name,
        Map<String, String> nodeLabels,
        List<NodeTaint> taints,
        JsonNode tolerations,
        List<String> levels) {
    /** The pods as they will be once this flavor is injected. */
    public PodShape applyTo(PodShape shape) {
        return shape.with(nodeLabels, PodToleration.parseAll(tolerations));
    }

    /** Why these pods cannot use this flavor, whatever the quota. */
    public Optional<String> objectionTo(PodShape shape) {
        return shape.conflictWith(nodeLabels)
                .map(label -> "flavor " + name + " has " + label + "=" + nodeLabels.get(label)
                        + ", but the pods select " + shape.nodeSelector().get(label))
                .or(() -> shape.affinityRulesOut(nodeLabels)
                        ? Optional.of("flavor %s has labels that the pods' node affinity rules out".formatted(name))
                        : Optional.empty())
                .or(() -> applyTo(shape)
                        .untoleratedTaint(taints)
                        .map(taint -> "flavor %s has taint %s, which the pods do not tolerate".formatted(name, taint)));
    }
}
