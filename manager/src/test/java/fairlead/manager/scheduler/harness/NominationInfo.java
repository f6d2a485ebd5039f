package fairlead.manager.scheduler.harness;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.nodes.Fit;
import fairlead.manager.scheduler.quota.Admission;
import fairlead.manager.scheduler.snapshot.Nomination;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The quota and the room that are held for a waiting workload.
 *
 * @param preempts true if victims are freeing them, and false if they are held against starvation
 * @param awaited the workloads that must stop before the preemptor can start
 * @param cluster empty if only quota is held
 * @param podsByNode for each pod set, how many of its pods each node is held for
 */
public record NominationInfo(
        ObjectKey workload,
        boolean preempts,
        List<ObjectKey> awaited,
        List<Admission.Charge> charges,
        Optional<String> cluster,
        Map<String, Map<String, Integer>> podsByNode) {
    static NominationInfo of(Nomination held) {
        return new NominationInfo(
                held.key(),
                !held.isHold(),
                held.awaited(),
                held.assignment().charges(),
                held.fit().map(Fit::cluster),
                held.fit().map(fit -> fit.nodes().byPodSet()).orElse(Map.of()));
    }
}
