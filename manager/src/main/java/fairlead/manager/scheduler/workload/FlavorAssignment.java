package fairlead.manager.scheduler.workload;

import fairlead.manager.scheduler.nodes.Gang;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.Usage;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A flavor for every resource of every pod set.
 *
 * @param positions of the chosen flavors in their groups, by which the queue prefers one choice to another
 */
public record FlavorAssignment(List<Integer> positions, List<Admission.Charge> charges, Gang gang, Usage usage) {
    public Set<String> flavors() {
        return usage.items().stream().map(FlavorResource::flavor).collect(Collectors.toSet());
    }

    public boolean comesAfter(FlavorAssignment other) {
        for (int i = 0; i < Math.min(positions.size(), other.positions.size()); i++) {
            if (!positions.get(i).equals(other.positions.get(i))) {
                return positions.get(i) > other.positions.get(i);
            }
        }
        return false;
    }
}
