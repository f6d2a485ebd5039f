package fairlead.manager.scheduler;

import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeRoom;
import fairlead.api.nodes.PodSet;
import fairlead.api.nodes.Resident;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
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

    /** Those that hold quota for this cluster, and the ones among them that are leaving. */
    private final Map<ObjectKey, Holder> holders;

    private final Map<ObjectKey, Holder> leaving;
    private final Demands demands;

    private List<Pool> pools = List.of();
    private Set<String> avoidedPools = Set.of();
    private long loosenedAt;

    // Each of these is worked out when it is first asked for, and dropped when what it rests on changes.
    private @Nullable Draft asReported;
    private @Nullable Room forecast;
    private @Nullable Room withoutLeavers;
    private @Nullable Drain drain;
    private @Nullable Room drained;
    private @Nullable Room empty;
    private @Nullable Totals totals;

    ClusterRoom(String name, Demands demands) {
        this(name, demands, new TreeMap<>(), new HashMap<>(), new HashMap<>());
    }

    private ClusterRoom(
            String name,
            Demands demands,
            Map<String, NodeRoom> reported,
            Map<ObjectKey, Holder> holders,
            Map<ObjectKey, Holder> leaving) {
        this.name = name;
        this.demands = demands;
        this.reported = reported;
        this.holders = holders;
        this.leaving = leaving;
    }

    /** A copy to read from. Making a forecast settles where pods are expected, which a mere question must not do. */
    ClusterRoom scratch() {
        ClusterRoom copy = new ClusterRoom(
                name,
                demands,
                Collections.unmodifiableMap(reported),
                Collections.unmodifiableMap(holders),
                Collections.unmodifiableMap(leaving));
        copy.promised.putAll(promised);
        copy.expected.putAll(expected);
        copy.pools = pools;
        copy.avoidedPools = avoidedPools;
        copy.asReported = new Draft(asReported());
        copy.forecast = forecast;
        copy.empty = empty;
        return copy;
    }

    String name() {
        return name;
    }

    /** When something last happened here that may have made room, by the count that {@link Clusters} keeps. */
    long loosenedAt() {
        return loosenedAt;
    }

    void loosen(long at) {
        loosenedAt = at;
    }

    /** Returns whether more has changed than the pods on the nodes. */
    boolean update(Collection<NodeRoom> nodes, Collection<String> removed) {
        boolean reshaped = false;
        Map<String, NodeRoom> replaced = new HashMap<>();
        for (NodeRoom node : nodes) {
            NodeRoom before = reported.put(node.name(), node);
            if (before != null) {
                replaced.putIfAbsent(node.name(), before);
            }
            reshaped |= before == null || !isSameMachine(before, node);
            if (asReported != null) {
                asReported.change(node.name(), same -> node);
            }
            if (drain != null) {
                drain.changed(node.name());
            }
        }
        reshaped |= reported.keySet().removeAll(Set.copyOf(removed));
        if (reshaped) {
            forgetMachines();
        }
        totals = totals == null || reshaped
                ? null
                : totals.replacing(
                                replaced.values(),
                                replaced.keySet().stream().map(reported::get).toList())
                        .orElse(null);
        setForecast(null);
        return reshaped;
    }

    void clear() {
        update(List.of(), reported.keySet());
    }

    void setPools(List<Pool> declared, Set<String> avoided) {
        pools = declared;
        avoidedPools = avoided;
        forgetMachines();
        setForecast(null);
    }

    void add(Holder holder) {
        holders.put(holder.key(), holder);
        if (drain != null) {
            drain.add(holder);
        }
        drained = null;
        if (holder.isLeaving()) {
            leaving.put(holder.key(), holder);
            withoutLeavers = null;
        }
    }

    void remove(ObjectKey holder) {
        Holder left = holders.remove(holder);
        if (drain != null && left != null) {
            drain.remove(left);
        }
        drained = null;
        if (leaving.remove(holder) != null) {
            withoutLeavers = null;
        }
    }

    Collection<Holder> leaving() {
        return leaving.values();
    }

    Totals totals() {
        if (totals == null) {
            totals = Totals.of(reported.values());
        }
        return totals;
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
            Draft draft = new Draft(forecast);
            setForecast(pack(workload, unbound, draft, expected).fits() ? draft.room() : null);
        } else if (!unbound.equals(Objects.requireNonNullElse(before, List.of()))) {
            setForecast(null);
        }
    }

    /** The nodes with the pods that they have now, and those that the pools could add. */
    Room asReported() {
        if (asReported == null) {
            asReported = new Draft(withPlanned(reported.values()));
        }
        return asReported.room();
    }

    /** The nodes as they will be once every pod that has been sent here is bound. */
    Room forecast() {
        if (forecast == null) {
            forecast = withPromises(new Draft(asReported()), Set.of(), expected);
        }
        return forecast;
    }

    /** The same, had those left that are leaving. */
    Room withoutLeavers() {
        if (withoutLeavers == null) {
            withoutLeavers = without(leaving.values());
        }
        return withoutLeavers;
    }

    /** The same, had every job ended that is sure to. A job is promised the nodes that are nearest to that first. */
    Room drained() {
        if (drained == null) {
            int[] turns = Starvation.emptiestFirst(forecast());
            drain = drain == null ? new Drain(asReported(), holders.values()) : drain;
            Set<ObjectKey> unpromised = promised.keySet().stream()
                    .flatMap(workload -> Stream.ofNullable(holders.get(workload)))
                    .filter(Drain::takes)
                    .map(Holder::key)
                    .collect(Collectors.toSet());
            drained = withPromises(new Draft(drain.of(asReported())), unpromised, new HashMap<>(expected))
                    .inTurns(turns);
        }
        return drained;
    }

    /** The same, had these of its workloads left. */
    Room without(Collection<Holder> gone) {
        if (gone.isEmpty()) {
            return forecast();
        }
        Draft draft = new Draft(asReported());
        Set<ObjectKey> unpromised = new HashSet<>();
        for (Holder holder : gone) {
            holder.standing().bound().keySet().forEach(node -> draft.change(node, holder::goneFrom));
            if (awaits(holder.key())) {
                unpromised.add(holder.key());
            }
        }
        return withPromises(draft, unpromised, new HashMap<>(expected));
    }

    /** The most that it could ever offer: every node empty, and every pool at its largest. */
    Room empty() {
        if (empty == null) {
            empty = withPlanned(
                    reported.values().stream().map(ClusterRoom::emptied).toList());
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

    private void forgetMachines() {
        asReported = null;
        drain = null;
        empty = null;
    }

    private void setForecast(@Nullable Room latest) {
        forecast = latest;
        withoutLeavers = null;
        drained = null;
    }

    private Room withPromises(Draft draft, Set<ObjectKey> except, Map<ObjectKey, Landings> landings) {
        Map<ObjectKey, List<PodSet>> crowded = new LinkedHashMap<>();
        promised.forEach((workload, pods) -> {
            if (!except.contains(workload)
                    && !pack(workload, pods, draft, landings).fits()) {
                crowded.put(workload, pods);
            }
        });
        // Last, so that pods which have a place keep it.
        crowded.forEach((workload, pods) -> Packing.crowd(pods, landings.getOrDefault(workload, Landings.NONE), draft));
        return draft.room();
    }

    private static Packing pack(ObjectKey workload, List<PodSet> pods, Draft draft, Map<ObjectKey, Landings> landings) {
        Packing packing = Packing.onto(draft, pods, landings.getOrDefault(workload, Landings.NONE));
        landings.put(workload, packing.landings());
        return packing;
    }

    private Room withPlanned(Collection<NodeRoom> real) {
        List<NodeRoom> nodes = new ArrayList<>(real);
        List<NodeRoom> avoided = new ArrayList<>();
        pools.forEach(pool -> pool.planned(real).forEach((avoidedPools.contains(pool.name()) ? avoided : nodes)::add));
        int trusted = nodes.size();
        nodes.addAll(avoided);
        return new Room(name, nodes, trusted, demands);
    }

    private static boolean isSameMachine(NodeRoom before, NodeRoom after) {
        return before.labels().equals(after.labels())
                && before.taints().equals(after.taints())
                && before.allocatable().equals(after.allocatable());
    }

    private static NodeRoom emptied(NodeRoom node) {
        return node.with(node.allocatable(), List.of());
    }
}
