package fairlead.manager.scheduler;

import fairlead.api.nodes.NodeRoom;
import fairlead.api.resources.Resources;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** A cluster's reported nodes, added up. */
public record Totals(int nodes, Resources allocatable, Resources free) {
    public static final Totals NONE = new Totals(0, Resources.NONE, Resources.NONE);

    static Totals of(Collection<NodeRoom> nodes) {
        return new Totals(nodes.size(), sum(nodes, NodeRoom::allocatable), sum(nodes, NodeRoom::free));
    }

    /** Once the same machines have other pods. Empty if a sum has stopped at its largest, since what it lost is not known. */
    Optional<Totals> replacing(Collection<NodeRoom> before, Collection<NodeRoom> after) {
        return free.amounts().containsValue(Long.MAX_VALUE)
                ? Optional.empty()
                : Optional.of(new Totals(
                        nodes,
                        allocatable,
                        free.minus(sum(before, NodeRoom::free)).plus(sum(after, NodeRoom::free))));
    }

    /** By name, since adding the whole each time takes quadratic time if every node names other resources. */
    private static Resources sum(Collection<NodeRoom> nodes, Function<NodeRoom, Resources> part) {
        Map<String, Long> total = new HashMap<>();
        nodes.forEach(node ->
                part.apply(node).amounts().forEach((resource, amount) -> total.merge(resource, amount, Usage::sum)));
        return new Resources(total);
    }
}
