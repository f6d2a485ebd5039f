package fairlead.manager.scheduler.workload;

import fairlead.manager.scheduler.nodes.ClusterReviews;
import fairlead.manager.scheduler.nodes.Gang;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.Usage;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A flavor for every resource of every pod set, with the pods and the quota that follow from that. */
public record FlavorAssignment(List<Admission.Charge> charges, Gang gang, Usage usage) {
    public Set<String> flavors() {
        return usage.items().stream().map(FlavorResource::flavor).collect(Collectors.toSet());
    }

    public FlavorAssignment withReviews(ClusterReviews latest) {
        return new FlavorAssignment(charges, gang.withReviews(latest), usage);
    }

    public List<Integer> counts() {
        return charges.stream().map(Admission.Charge::count).toList();
    }
}
