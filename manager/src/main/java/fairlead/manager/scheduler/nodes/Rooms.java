package fairlead.manager.scheduler.nodes;

import fairlead.api.nodes.PodSet;
import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.memo.Lazy;
import fairlead.manager.scheduler.quota.Usage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The nodes that one workload may use, cluster by cluster, best cluster first. Taking off what is nominated for other
 * workloads costs time, so that is done only for a cluster whose nodes have the capacity without it.
 */
public final class Rooms {
    /** One cluster. {@code usable} never has more free than {@code whole}. */
    private record Room(NodeSnapshot whole, Lazy<NodeSnapshot> usable) {}

    private final Lazy<List<Room>> rooms;

    private Rooms(Supplier<List<Room>> rooms) {
        this.rooms = new Lazy<>(rooms);
    }

    public static <C> Rooms of(List<C> clusters, Function<C, NodeSnapshot> whole, UnaryOperator<NodeSnapshot> usable) {
        return new Rooms(() -> {
            List<Room> rooms = new ArrayList<>(clusters.size());
            for (C cluster : clusters) {
                NodeSnapshot nodes = whole.apply(cluster);
                rooms.add(new Room(nodes, new Lazy<>(() -> usable.apply(nodes))));
            }
            return rooms;
        });
    }

    public static Rooms of(NodeSnapshot nodes) {
        return of(List.of(nodes), same -> same, same -> same);
    }

    public boolean isEmpty() {
        return rooms.get().isEmpty();
    }

    public List<NodeSnapshot> toList() {
        return rooms.get().stream().map(room -> room.usable().get()).toList();
    }

    public Rooms withoutPlannedNodes() {
        return new Rooms(() -> rooms.get().stream()
                .map(room -> room.whole().canGrow()
                        ? new Room(
                                room.whole().withoutPlannedNodes(),
                                new Lazy<>(() -> room.usable().get().withoutPlannedNodes()))
                        : room)
                .toList());
    }

    /** Whether any cluster has as much free, over all its nodes, as these pods ask for together. */
    public boolean anyHasTheSumOf(List<PodSet> podSets) {
        Resources sum = podSets.stream()
                .map(podSet -> podSet.shape().footprint().times(podSet.count()))
                .reduce(Resources.NONE, Resources::plus);
        return rooms.get().stream()
                .map(Room::whole)
                .anyMatch(nodes -> sum.names().stream()
                        .allMatch(resource -> IntStream.range(0, nodes.size())
                                        .mapToLong(nodes.free(resource)::on)
                                        .reduce(0, Usage::sum)
                                >= sum.get(resource)));
    }

    /** Only the clusters that the gang fits. */
    public Rooms fitting(Gang gang) {
        return new Rooms(() -> rooms.get().stream()
                .filter(room -> gang.hasCapacityIn(room.whole())
                        && Fit.exists(gang, room.usable().get()))
                .toList());
    }

    /** On the first cluster where the pods are as close as they prefer, or else on the one where they are closest. */
    public Optional<Fit> best(Gang gang) {
        Fit best = null;
        for (Room room : rooms.get()) {
            Fit fit = gang.hasCapacityIn(room.whole())
                    ? Fit.on(gang, room.usable().get()).orElse(null)
                    : null;
            if (fit != null && fit.slack() == 0) {
                return Optional.of(fit);
            }
            best = fit != null && (best == null || fit.slack() < best.slack()) ? fit : best;
        }
        return Optional.ofNullable(best);
    }

    /** The best fit on nodes that exist, or else on nodes that one cluster can add. */
    public Optional<Fit> bestWithLeastGrowth(Gang gang) {
        List<Room> elastic =
                rooms.get().stream().filter(room -> room.whole().canGrow()).toList();
        return elastic.isEmpty()
                ? best(gang)
                : withoutPlannedNodes().best(gang).or(() -> new Rooms(() -> elastic).best(gang));
    }
}
