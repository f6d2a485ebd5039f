package fairlead.manager.scheduler;

import fairlead.api.Names;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeRoom;
import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.Resident;
import fairlead.api.resources.Resources;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One cluster's reported nodes, and the forecasts that follow from them. */
final class ClusterRoom {
    /** A longer list of nodes would weigh more on every pod than the steering is worth. */
    private static final int MAX_STEERED_NODES = 64;

    private final String name;
    private final Map<String, NodeRoom> reported;

    /** The pods that were sent here and are not bound yet, in the order sent. */
    private final Map<ObjectKey, List<PodSet>> promised = new LinkedHashMap<>();

    /** Where those are expected to land. It is kept from one forecast to the next, since they were steered there. */
    private final Map<ObjectKey, Landings> expected = new HashMap<>();

    private List<Pool> pools = List.of();
    private Set<String> avoidedPools = Set.of();
    private @Nullable Room forecast;
    private @Nullable Room empty;

    ClusterRoom(String name) {
        this(name, new TreeMap<>());
    }

    private ClusterRoom(String name, Map<String, NodeRoom> reported) {
        this.name = name;
        this.reported = reported;
    }

    /** A copy to read from. Making a forecast settles where pods are expected, which a mere question must not do. */
    ClusterRoom scratch() {
        ClusterRoom copy = new ClusterRoom(name, Collections.unmodifiableMap(reported));
        copy.promised.putAll(promised);
        copy.expected.putAll(expected);
        copy.pools = pools;
        copy.avoidedPools = avoidedPools;
        copy.forecast = forecast;
        copy.empty = empty;
        return copy;
    }

    String name() {
        return name;
    }

    void update(Collection<NodeRoom> nodes, Collection<String> removed) {
        for (NodeRoom node : nodes) {
            NodeRoom before = reported.put(node.name(), node);
            if (before == null || !emptied(before).equals(emptied(node))) {
                empty = null;
            }
        }
        if (reported.keySet().removeAll(Set.copyOf(removed))) {
            empty = null;
        }
        forecast = null;
    }

    void clear() {
        update(List.of(), reported.keySet());
    }

    void setPools(List<Pool> declared, Set<String> avoided) {
        pools = declared;
        avoidedPools = avoided;
        forecast = null;
        empty = null;
    }

    Collection<NodeRoom> reported() {
        return Collections.unmodifiableCollection(reported.values());
    }

    void expect(ObjectKey workload, Landings landings) {
        expected.put(workload, landings);
    }

    void promise(ObjectKey workload, List<PodSet> unbound) {
        List<PodSet> before = unbound.isEmpty() ? promised.remove(workload) : promised.put(workload, unbound);
        if (unbound.isEmpty()) {
            expected.remove(workload);
        }
        if (before == null && forecast != null && !unbound.isEmpty()) {
            Packing packing = pack(workload, unbound, forecast.nodes(), expected);
            forecast = packing.fits() ? new Room(name, packing.nodes()) : null;
        } else if (!unbound.equals(Objects.requireNonNullElse(before, List.of()))) {
            forecast = null;
        }
    }

    /** The nodes as they will be once every pod that has been sent here is bound. */
    Room forecast() {
        if (forecast == null) {
            forecast = withPromises(reported.values(), Set.of(), expected);
        }
        return forecast;
    }

    /** The same, had these workloads left. */
    Room without(Collection<Holder> holders) {
        List<Holder> gone =
                holders.stream().filter(holder -> holder.cluster().equals(name)).toList();
        if (gone.isEmpty()) {
            return forecast();
        }
        Map<String, NodeRoom> nodes = new LinkedHashMap<>(reported);
        for (Holder holder : gone) {
            Standing standing = holder.standing();
            standing.bound()
                    .forEach((node, taken) ->
                            nodes.computeIfPresent(node, (same, room) -> vacated(room, taken, standing.uid())));
        }
        return withPromises(
                nodes.values(), gone.stream().map(Holder::key).collect(Collectors.toSet()), new HashMap<>(expected));
    }

    /** The most that it could ever offer: every node empty, and every pool at its largest. */
    Room empty() {
        if (empty == null) {
            empty = new Room(
                    name,
                    withPlanned(
                            reported.values().stream().map(ClusterRoom::emptied).toList(), Set.of()));
        }
        return empty;
    }

    boolean awaits(ObjectKey workload) {
        return promised.containsKey(workload);
    }

    /** Whether every pod that is on its way has a place on a node that exists. */
    boolean keepsItsPromises() {
        forecast();
        return promised.entrySet().stream().allMatch(promise -> {
            Landings landings = expected.getOrDefault(promise.getKey(), Landings.NONE);
            return landings.pods()
                            == promise.getValue().stream()
                                    .mapToLong(PodSet::count)
                                    .sum()
                    && reported.keySet().containsAll(landings.nodes());
        });
    }

    /** The elastic pools that must add a node for a workload's pods. */
    Set<String> poolsOf(ObjectKey workload) {
        if (!awaits(workload) || !forecast().canGrow()) {
            return Set.of();
        }
        return expected.getOrDefault(workload, Landings.NONE).nodes().stream()
                .flatMap(node -> Pool.of(node).stream())
                .collect(Collectors.toSet());
    }

    /** By pod set, the host names of the nodes that the forecast gives a workload, the one filled last at the end. */
    Map<String, List<String>> hostsOf(ObjectKey workload) {
        Map<String, List<String>> hosts = new TreeMap<>();
        if (promised.containsKey(workload) && forecast().nodes().size() > 1) {
            expected.getOrDefault(workload, Landings.NONE).byPodSet().forEach((podSet, byNode) -> {
                List<String> named = byNode.keySet().stream()
                        .flatMap(node -> Stream.ofNullable(reported.get(node)))
                        .flatMap(node -> Stream.ofNullable(node.labels().get(Resident.HOSTNAME)))
                        .toList();
                if (!named.isEmpty() && named.size() <= MAX_STEERED_NODES) {
                    hosts.put(podSet, named);
                }
            });
        }
        return hosts;
    }

    private Room withPromises(Collection<NodeRoom> real, Set<ObjectKey> except, Map<ObjectKey, Landings> landings) {
        List<NodeRoom> nodes = withPlanned(real, avoidedPools);
        Map<ObjectKey, List<PodSet>> crowded = new LinkedHashMap<>();
        for (Map.Entry<ObjectKey, List<PodSet>> promise : promised.entrySet()) {
            if (!except.contains(promise.getKey())) {
                Packing packing = pack(promise.getKey(), promise.getValue(), nodes, landings);
                nodes = packing.nodes();
                if (!packing.fits()) {
                    crowded.put(promise.getKey(), promise.getValue());
                }
            }
        }
        // Last, so that pods which have a place keep it.
        for (Map.Entry<ObjectKey, List<PodSet>> promise : crowded.entrySet()) {
            nodes = Packing.crowd(promise.getValue(), landings.getOrDefault(promise.getKey(), Landings.NONE), nodes);
        }
        return new Room(name, nodes);
    }

    private static Packing pack(
            ObjectKey workload, List<PodSet> pods, List<NodeRoom> nodes, Map<ObjectKey, Landings> landings) {
        Packing packing = Packing.of(pods, nodes, landings.getOrDefault(workload, Landings.NONE));
        landings.put(workload, packing.landings());
        return packing;
    }

    private List<NodeRoom> withPlanned(Collection<NodeRoom> real, Set<String> except) {
        return Stream.concat(
                        real.stream(),
                        pools.stream()
                                .filter(pool -> !except.contains(pool.name()))
                                .flatMap(pool -> pool.planned(real)))
                .toList();
    }

    private static NodeRoom emptied(NodeRoom node) {
        return node.with(node.allocatable(), List.of());
    }

    private static NodeRoom vacated(NodeRoom node, Resources taken, String workloadUid) {
        Resources used = node.allocatable().minus(node.free());
        return node.with(
                node.allocatable().minus(used.minus(taken)),
                node.residents().stream()
                        .filter(pod -> !workloadUid.equals(pod.labels().get(Names.WORKLOAD_UID_LABEL)))
                        .toList());
    }
}
