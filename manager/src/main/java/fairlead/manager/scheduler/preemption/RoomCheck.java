package fairlead.manager.scheduler.preemption;

import fairlead.api.kube.ObjectKey;
import fairlead.manager.scheduler.nodes.Fit;
import fairlead.manager.scheduler.nodes.Gang;
import fairlead.manager.scheduler.nodes.PlaceCount;
import fairlead.manager.scheduler.nodes.Rooms;
import fairlead.manager.scheduler.snapshot.ClusterSnapshot;
import fairlead.manager.scheduler.snapshot.WorkloadView;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Says whether a preemptor would fit one cluster without certain victims. It is asked once for each victim that is added
 * or spared, and packing the cluster each time would take quadratic time. So it packs only when a {@link PlaceCount}
 * says that the pods could fit, and the last packing does not already show that they do. Scratch state for one search.
 */
final class RoomCheck implements Predicate<List<AdmittedWorkload>> {
    private final WorkloadView view;
    private final Gang gang;
    private final ClusterSnapshot cluster;

    /** Never has fewer places than a packing would find. */
    private final PlaceCount places;

    private List<AdmittedWorkload> gone = List.of();

    /** The victims whose room the last packing uses. */
    private @Nullable Set<ObjectKey> enough;

    RoomCheck(WorkloadView view, Gang gang, ClusterSnapshot cluster) {
        this.view = view;
        this.gang = gang;
        this.cluster = cluster;
        // Assumed pods that have no node may land anywhere once there is room, so then they are left out of the count.
        if (cluster.placesEveryAssumedPod()) {
            places = new PlaceCount(gang, view.usable(cluster.withoutLeaving()));
        } else {
            places = new PlaceCount(gang, cluster.reported());
            cluster.leaving().forEach(leaving -> places.release(cluster.takenBy(leaving)));
        }
    }

    /** By the count alone. False proves that the preemptor would not fit. */
    boolean mayFitWithout(List<AdmittedWorkload> victims) {
        follow(victims);
        return places.isEnough();
    }

    @Override
    public boolean test(List<AdmittedWorkload> victims) {
        if (!mayFitWithout(victims)) {
            return false;
        }
        Set<ObjectKey> used = enough;
        if (used != null
                && victims.stream()
                                .filter(victim -> used.contains(victim.key()))
                                .count()
                        == used.size()) {
            return true;
        }
        Optional<Fit> fit =
                Rooms.of(view.usable(cluster.withoutLeavingAnd(victims))).bestWithLeastGrowth(gang);
        // If assumed pods have no node, or a rule spans a zone, every victim may matter.
        if (fit.isPresent()
                && cluster.placesEveryAssumedPod()
                && !fit.get().dependsOnOtherNodesOf(cluster.forecast())) {
            Set<String> nodes = fit.get().nodes().nodes();
            enough = victims.stream()
                    .filter(victim -> cluster.hasAssumedPodsOf(victim.key())
                            || !Collections.disjoint(
                                    nodes, cluster.takenBy(victim).keySet()))
                    .map(AdmittedWorkload::key)
                    .collect(Collectors.toSet());
        }
        return fit.isPresent();
    }

    /** Successive lists mostly differ in one victim, so only the part between their common start and end is counted. */
    private void follow(List<AdmittedWorkload> victims) {
        int shorter = Math.min(gone.size(), victims.size());
        int start = 0;
        while (start < shorter
                && gone.get(start).key().equals(victims.get(start).key())) {
            start++;
        }
        int end = 0;
        while (start + end < shorter
                && gone.get(gone.size() - 1 - end)
                        .key()
                        .equals(victims.get(victims.size() - 1 - end).key())) {
            end++;
        }
        gone.subList(start, gone.size() - end).forEach(spared -> places.takeBack(cluster.takenBy(spared)));
        victims.subList(start, victims.size() - end).forEach(victim -> places.release(cluster.takenBy(victim)));
        gone = victims;
    }
}
