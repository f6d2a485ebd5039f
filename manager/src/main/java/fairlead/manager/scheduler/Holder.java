package fairlead.manager.scheduler;

import fairlead.api.kube.ObjectKey;
import java.util.Collections;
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

    boolean isLeaving() {
        return standing.state() == Standing.State.LEAVING;
    }
}
