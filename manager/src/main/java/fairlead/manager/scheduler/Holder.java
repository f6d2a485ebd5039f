package fairlead.manager.scheduler;

import fairlead.api.Names;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeRoom;
import fairlead.api.resources.Resources;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** A workload that holds quota. */
record Holder(ObjectKey key, String queue, String cluster, Usage usage, Standing standing) {
    static Holder of(ObjectKey key, Claim.Holding holding) {
        Admission admission = holding.admission();
        return new Holder(key, admission.clusterQueue(), admission.cluster(), admission.usage(), holding.standing());
    }

    int priority() {
        return standing.rank().priority();
    }

    boolean usesAnyOf(Set<FlavorResource> items) {
        return !Collections.disjoint(usage.items(), items);
    }

    /** The node without this workload's pods. */
    NodeRoom goneFrom(NodeRoom node) {
        Resources used = node.allocatable().minus(node.free());
        return node.with(
                node.allocatable().minus(used.minus(standing.bound().getOrDefault(node.name(), Resources.NONE))),
                node.residents().isEmpty()
                        ? List.of()
                        : node.residents().stream()
                                .filter(pod ->
                                        !standing.uid().equals(pod.labels().get(Names.WORKLOAD_UID_LABEL)))
                                .toList());
    }

    boolean isLeaving() {
        return standing.state() == Standing.State.LEAVING;
    }
}
