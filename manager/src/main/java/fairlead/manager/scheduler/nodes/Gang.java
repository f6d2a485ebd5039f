package fairlead.manager.scheduler.nodes;

import fairlead.api.nodes.PodSet;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A workload's pod sets with their flavors applied. All of them must fit one cluster at once. Immutable. */
public final class Gang {
    public static final Gang EMPTY = new Gang(List.of(), Map.of());

    private final List<PodSet> podSets;
    private final Map<String, List<String>> levels;
    private final Demand[] demands;

    /** {@code levels} has, by pod set, the levels of its flavor's Topology. */
    public Gang(List<PodSet> podSets, Map<String, List<String>> levels) {
        this.podSets = podSets;
        this.levels = levels;
        this.demands = new Demand[podSets.size()];
        Arrays.setAll(demands, i -> Demand.of(podSets.get(i).shape()));
    }

    public List<PodSet> podSets() {
        return podSets;
    }

    public Gang and(PodSet podSet, List<String> itsLevels) {
        Map<String, List<String>> all = new HashMap<>(levels);
        all.put(podSet.name(), itsLevels);
        return new Gang(Stream.concat(podSets.stream(), Stream.of(podSet)).toList(), all);
    }

    public Gang sorted(Comparator<PodSet> order) {
        return new Gang(podSets.stream().sorted(order).toList(), levels);
    }

    /** The labels that name a domain at the level that a pod set asks for, widest first. None if it asks for none. */
    public List<String> levelsFor(PodSet podSet) {
        List<String> all = levels.getOrDefault(podSet.name(), List.of());
        return podSet.count() == 0
                ? List.of()
                : all.subList(0, all.indexOf(podSet.topologyRequest().level()) + 1);
    }

    /** Whether the nodes have the resources for each pod set alone. If not, no packing exists. */
    public boolean hasCapacityIn(NodeSnapshot nodes) {
        for (int i = 0; i < demands.length; i++) {
            if (!nodes.hasPlacesFor(demands[i], podSets.get(i).count())) {
                return false;
            }
        }
        return true;
    }

    /** Whether capacity alone decides the fit: one pod set, without topology or anti-affinity. */
    public boolean isPlain() {
        return podSets.size() == 1
                && podSets.get(0).topologyRequest().level().isEmpty()
                && podSets.get(0).antiAffinity().namespace().isEmpty();
    }

    Demand demand(int podSet) {
        return demands[podSet];
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Gang gang && podSets.equals(gang.podSets) && levels.equals(gang.levels));
    }

    @Override
    public int hashCode() {
        return podSets.hashCode();
    }
}
