package fairlead.manager.scheduler.preemption;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.nodes.Fit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The workloads that must leave before a preemptor can start, and what the preemptor then gets.
 *
 * @param fit empty if the preemptor needs no nodes
 * @param borrowing see {@link QuotaUsage#borrowingFor}
 * @param victims the workloads to evict
 * @param awaited the workloads that are leaving already, and whose quota or room is needed
 */
public record Targets(List<Victim> victims, List<ObjectKey> awaited, Optional<Fit> fit, int borrowing) {
    public List<ObjectKey> all() {
        return Stream.concat(
                        awaited.stream(),
                        victims.stream().map(victim -> victim.workload().key()))
                .toList();
    }
}
