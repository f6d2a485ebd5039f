package fairlead.manager.scheduler;

import fairlead.api.nodes.NodeRoom;
import fairlead.api.nodes.PodSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the rack or block for a pod set. A domain is given by its labels, widest first; none means none fits. */
final class Domains {
    /** {@code existing} is the part of the capacity that needs no new node. */
    private record Candidate(Map<String, String> labels, long capacity, long existing) {}

    private Domains() {}

    /** At the last of these levels, or else at the nearest wider one. */
    static Map<String, String> narrowest(PodSet podSet, List<String> levels, List<NodeRoom> nodes) {
        Map<String, String> domain = Map.of();
        for (int depth = levels.size(); depth > 0 && domain.isEmpty(); depth--) {
            domain = tightest(podSet, levels.subList(0, depth), nodes);
        }
        return domain;
    }

    /** At the last of these levels, the one with the least room to spare, so that larger ones stay whole. */
    static Map<String, String> tightest(PodSet podSet, List<String> levels, List<NodeRoom> nodes) {
        return candidates(podSet, levels, nodes)
                .filter(domain -> domain.capacity() >= podSet.count())
                .min(Comparator.comparingLong((Candidate domain) -> Math.max(0, podSet.count() - domain.existing()))
                        .thenComparingLong(Candidate::capacity))
                .map(Candidate::labels)
                .orElse(Map.of());
    }

    /** The most of these pods that any one domain could take. */
    static long largest(PodSet podSet, List<String> levels, List<NodeRoom> nodes) {
        return candidates(podSet, levels, nodes)
                .mapToLong(Candidate::capacity)
                .max()
                .orElse(0);
    }

    private static Stream<Candidate> candidates(PodSet podSet, List<String> levels, List<NodeRoom> nodes) {
        Map<Map<String, String>, List<NodeRoom>> byDomain = new LinkedHashMap<>();
        for (NodeRoom node : nodes) {
            if (node.labels().keySet().containsAll(levels)) {
                Map<String, String> labels = new LinkedHashMap<>();
                levels.forEach(level -> labels.put(level, node.labels().getOrDefault(level, "")));
                byDomain.computeIfAbsent(labels, first -> new ArrayList<>()).add(node);
            }
        }
        return byDomain.entrySet().stream()
                .map(domain -> new Candidate(
                        domain.getKey(),
                        Packing.capacity(podSet, domain.getValue()),
                        Packing.capacity(
                                podSet,
                                domain.getValue().stream()
                                        .filter(node -> !Pool.isPlanned(node))
                                        .toList())));
    }
}
