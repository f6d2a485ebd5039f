package fairlead.manager.scheduler.workload;

import fairlead.api.Names;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.quota.FlavorResource;
import fairlead.manager.scheduler.quota.Usage;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** A workload that holds quota. */
public record AdmittedWorkload(ObjectKey key, String queue, String cluster, Usage usage, Occupancy occupancy) {
    static AdmittedWorkload of(ObjectKey key, Claim.Reserved holding) {
        Admission admission = holding.admission();
        return new AdmittedWorkload(
                key, admission.clusterQueue(), admission.cluster(), admission.usage(), holding.occupancy());
    }

    public int priority() {
        return occupancy.rank().priority();
    }

    public boolean usesAnyOf(Set<FlavorResource> items) {
        return !Collections.disjoint(usage.items(), items);
    }

    /** The node without this workload's pods. */
    public NodeInfo goneFrom(NodeInfo node) {
        Resources used = node.allocatable().minus(node.free());
        return node.with(
                node.allocatable().minus(used.minus(occupancy.bound().getOrDefault(node.name(), Resources.NONE))),
                node.residents().isEmpty()
                        ? List.of()
                        : node.residents().stream()
                                .filter(pod ->
                                        !occupancy.uid().equals(pod.labels().get(Names.WORKLOAD_UID_LABEL)))
                                .toList());
    }

    public boolean isLeaving() {
        return occupancy.state() == Occupancy.State.LEAVING;
    }
}
