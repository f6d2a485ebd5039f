package fairlead.manager.scheduler.nodes;

import fairlead.api.nodes.InterPodRules;
import fairlead.api.nodes.PodSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Chooses among the slots for a pod set that needs a {@link DomainFilter}. */
record DomainPacking(PodSet podSet, NodeSnapshot nodes) {
    /** Slots for at most so many pods, which may all be filled together. */
    List<Slot> choose(List<Slot> slots, long pods) {
        DomainFilter filter = new DomainFilter(podSet, nodes);
        List<Slot> best = slots.stream().sorted().toList();
        InterPodRules.Exclusive exclusive = podSet.interPod().exclusive();
        if (exclusive != null) {
            return jobByJob(
                    exclusive,
                    best.stream().filter(slot -> filter.allows(slot.node())).toList(),
                    filter,
                    pods);
        }
        if (!filter.firstPodChooses()) {
            return podByPod(best, filter, pods);
        }
        List<String> keys = podSet.interPod().affinities().stream()
                .map(InterPodRules.Term::topologyKey)
                .toList();
        List<Slot> most = List.of();
        for (List<Slot> domain : tightestFirst(best, keys, pods)) {
            if (sum(most) < Math.min(pods, sum(domain))) {
                List<Slot> chosen = podByPod(domain, new DomainFilter(podSet, nodes), pods);
                most = sum(chosen) > sum(most) ? chosen : most;
            }
        }
        return most;
    }

    /** Each Job takes a domain of its own. */
    private List<Slot> jobByJob(InterPodRules.Exclusive exclusive, List<Slot> slots, DomainFilter filter, long pods) {
        List<Slot> chosen = new ArrayList<>();
        long left = pods;
        for (List<Slot> domain : tightestFirst(slots, List.of(exclusive.topologyKey()), exclusive.podsPerJob())) {
            long job = Math.min(left, exclusive.podsPerJob());
            int first = domain.get(0).node();
            boolean isLabelled = DomainFilter.valueOf(nodes.node(first), exclusive.topologyKey()) != null;
            // Nobody can tell into which domains the planned nodes of a pool without the label will fall.
            long wanted = isLabelled ? job : nodes.isPlanned(first) ? left : 0;
            List<Slot> taken = sum(domain) >= job ? podByPod(domain, filter, wanted) : List.of();
            if (sum(taken) >= job) {
                chosen.addAll(taken);
                left -= sum(taken);
            }
        }
        return chosen;
    }

    /** A pod in one domain may open another under a spread constraint, so the slots are passed until none takes a pod. */
    private static List<Slot> podByPod(List<Slot> slots, DomainFilter filter, long pods) {
        long[] taken = new long[slots.size()];
        long left = pods;
        for (long before = Long.MAX_VALUE; left > 0 && left < before; ) {
            before = left;
            for (int i = 0; i < taken.length; i++) {
                for (;
                        left > 0
                                && taken[i] < slots.get(i).pods()
                                && filter.allows(slots.get(i).node());
                        left--) {
                    filter.add(slots.get(i).node());
                    taken[i]++;
                }
            }
        }
        return IntStream.range(0, taken.length)
                .filter(i -> taken[i] > 0)
                .mapToObj(i -> slots.get(i).limitedTo(taken[i]))
                .toList();
    }

    /** The slots by domain. Those that hold the pods on nodes that exist come first, and among them the smallest. */
    private List<List<Slot>> tightestFirst(List<Slot> slots, List<String> keys, long pods) {
        record Candidate(List<Slot> slots, long lacking, long capacity) {}
        return slots.stream()
                .collect(Collectors.groupingBy(
                        slot -> domainOf(slot.node(), keys), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(domain -> new Candidate(
                        domain,
                        Math.max(
                                0,
                                pods
                                        - sum(domain.stream()
                                                .filter(slot -> !nodes.isPlanned(slot.node()))
                                                .toList())),
                        sum(domain)))
                .sorted(Comparator.comparingLong(Candidate::lacking).thenComparingLong(Candidate::capacity))
                .map(Candidate::slots)
                .toList();
    }

    /** A planned node that lacks a label will get one, unlike a node that exists, so the two are kept apart. */
    private List<String> domainOf(int node, List<String> keys) {
        return keys.stream()
                .map(key -> Objects.requireNonNullElse(
                        DomainFilter.valueOf(nodes.node(node), key), "/" + nodes.isPlanned(node)))
                .toList();
    }

    private static long sum(List<Slot> slots) {
        return slots.stream().mapToLong(Slot::pods).sum();
    }
}
