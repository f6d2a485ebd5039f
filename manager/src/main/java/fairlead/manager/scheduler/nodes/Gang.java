package fairlead.manager.scheduler.nodes;

import fairlead.api.nodes.PodSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A job's pods with their flavors applied.
 *
 * @param levels by pod set, the levels of its flavor's Topology
 */
public record Gang(List<PodSet> podSets, Map<String, List<String>> levels) {
    public static final Gang EMPTY = new Gang(List.of(), Map.of());

    public Gang and(PodSet podSet, List<String> itsLevels) {
        Map<String, List<String>> all = new HashMap<>(levels);
        all.put(podSet.name(), itsLevels);
        return new Gang(Stream.concat(podSets.stream(), Stream.of(podSet)).toList(), all);
    }

    /** The labels that name a domain at the level that a pod set asks for, widest first. None if it asks for none. */
    public List<String> levelsFor(PodSet podSet) {
        List<String> all = levels.getOrDefault(podSet.name(), List.of());
        return podSet.count() == 0
                ? List.of()
                : all.subList(0, all.indexOf(podSet.topologyRequest().level()) + 1);
    }

    /** Whether each pod set would fit if it were alone, and its pods minded nothing but resources. */
    public boolean hasCapacityIn(NodeSnapshot room) {
        for (int i = 0; i < podSets.size(); i++) {
            if (!room.hasCapacityFor(podSets.get(i))) {
                return false;
            }
        }
        return true;
    }

    /** Whether that is all there is to it: one pod set, without topology or anti-affinity. */
    boolean isPlain() {
        return podSets.size() == 1
                && podSets.get(0).topologyRequest().level().isEmpty()
                && podSets.get(0).antiAffinity().namespace().isEmpty();
    }
}
