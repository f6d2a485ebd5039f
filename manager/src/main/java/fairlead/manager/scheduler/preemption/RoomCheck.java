package fairlead.manager.scheduler.preemption;

import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.nodes.PodSet;
import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.nodes.Fit;
import fairlead.manager.scheduler.nodes.Gang;
import fairlead.manager.scheduler.nodes.NodeDraft;
import fairlead.manager.scheduler.nodes.NodeSnapshot;
import fairlead.manager.scheduler.nodes.Packing;
import fairlead.manager.scheduler.snapshot.ClusterSnapshot;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Says whether a job would fit one cluster without certain victims. It is asked once for each victim added or spared, and
 * packing the whole cluster each time would take quadratic time. So it packs only when a count of free places says that
 * the job could fit, and the last packing does not already show that it does.
 */
final class RoomCheck implements Predicate<List<AdmittedWorkload>> {
    private final List<PodSet> podSets;
    private final ClusterSnapshot cluster;
    private final Function<List<AdmittedWorkload>, Optional<Fit>> pack;

    /** The nodes, with nothing promised or set aside, so that they never offer less than a forecast does. */
    private final NodeDraft nodes;

    private final long[] places;
    private final Map<ObjectKey, AdmittedWorkload> gone = new HashMap<>();

    /** The victims whose room the last packing uses. */
    private @Nullable Set<ObjectKey> enough;

    RoomCheck(Gang gang, ClusterSnapshot cluster, Function<List<AdmittedWorkload>, Optional<Fit>> pack) {
        this.podSets = gang.podSets();
        this.cluster = cluster;
        this.pack = pack;
        this.places = new long[podSets.size()];
        NodeSnapshot room = cluster.asReported();
        this.nodes = new NodeDraft(room);
        for (int i = 0; i < places.length; i++) {
            int podSet = i;
            long most = Packing.mostPerNode(podSets.get(i));
            room.visit(podSets.get(i).shape(), (node, space) -> {
                places[podSet] += Math.min(space, most);
                return true;
            });
        }
        cluster.leaving().forEach(holder -> adjust(holder, Resources::plus));
    }

    @Override
    public boolean test(List<AdmittedWorkload> victims) {
        follow(victims);
        if (enough != null && gone.keySet().containsAll(enough)) {
            return true;
        }
        if (IntStream.range(0, places.length)
                .anyMatch(i -> places[i] < podSets.get(i).count())) {
            return false;
        }
        Optional<Fit> fit = pack.apply(victims);
        // Pods that found no node may land anywhere once there is room, so then every victim may matter.
        if (fit.isPresent() && cluster.keepsItsPromises()) {
            Set<String> used = fit.get().nodes().nodes();
            enough = victims.stream()
                    .filter(victim -> cluster.awaits(victim.key())
                            || !Collections.disjoint(
                                    used, victim.occupancy().bound().keySet()))
                    .map(AdmittedWorkload::key)
                    .collect(Collectors.toSet());
        }
        return fit.isPresent();
    }

    private void follow(List<AdmittedWorkload> victims) {
        Set<ObjectKey> spared = new HashSet<>(gone.keySet());
        for (AdmittedWorkload victim : victims) {
            if (!spared.remove(victim.key())) {
                gone.put(victim.key(), victim);
                adjust(victim, Resources::plus);
            }
        }
        spared.forEach(key -> adjust(Objects.requireNonNull(gone.remove(key)), Resources::minus));
    }

    private void adjust(AdmittedWorkload holder, BinaryOperator<Resources> change) {
        if (holder.cluster().equals(cluster.name())) {
            holder.occupancy()
                    .bound()
                    .forEach((name, taken) -> nodes.change(name, before -> {
                        NodeInfo after = before.with(change.apply(before.free(), taken), List.of());
                        for (int i = 0; i < places.length; i++) {
                            places[i] += placesOn(after, podSets.get(i)) - placesOn(before, podSets.get(i));
                        }
                        return after;
                    }));
        }
    }

    private static long placesOn(NodeInfo node, PodSet podSet) {
        long space = node.free().holds(podSet.shape().footprint());
        return space > 0 && podSet.shape().mayRunOn(node) ? Math.min(space, Packing.mostPerNode(podSet)) : 0;
    }
}
