package fairlead.manager.scheduler.snapshot;

import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.AntiAffinityInfo;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.nodes.PodSet;
import fairlead.manager.scheduler.nodes.Demands;
import fairlead.manager.scheduler.nodes.NodeAssignment;
import fairlead.manager.scheduler.nodes.NodeDraft;
import fairlead.manager.scheduler.nodes.NodePool;
import fairlead.manager.scheduler.nodes.NodeSnapshot;
import fairlead.manager.scheduler.nodes.NodeTotals;
import fairlead.manager.scheduler.nodes.Packing;
import fairlead.manager.scheduler.placement.StarvationGuard;
import fairlead.manager.scheduler.workload.AdmittedWorkload;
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
public final class ClusterSnapshot {
    /** A longer list of nodes would weigh more on every pod than the steering is worth. */
    private static final int MAX_STEERED_NODES = 64;

    private final String name;
    private final Map<String, NodeInfo> reported;

    /** The pods that were sent here and are not bound yet, in the order sent. */
    private final Map<ObjectKey, List<PodSet>> promised = new LinkedHashMap<>();

    /** Where those are expected to land. It is kept from one forecast to the next, since they were steered there. */
    private final Map<ObjectKey, NodeAssignment> expected = new HashMap<>();

    /** Those that hold quota for this cluster, and the ones among them that are leaving. */
    private final Map<ObjectKey, AdmittedWorkload> holders;

    private final Map<ObjectKey, AdmittedWorkload> leaving;
    private final Demands demands;

    private List<NodePool> pools = List.of();
    private Set<String> avoidedPools = Set.of();
    private long loosenedAt;

    // Each of these is worked out when it is first asked for, and dropped when what it rests on changes.
    private @Nullable NodeDraft asReported;
    private @Nullable NodeSnapshot forecast;
    private @Nullable NodeSnapshot withoutLeavers;
    private @Nullable NodeTenants drain;
    private @Nullable NodeSnapshot drained;
    private @Nullable NodeSnapshot empty;
    private @Nullable NodeTotals totals;

    ClusterSnapshot(String name, Demands demands) {
        this(name, demands, new TreeMap<>(), new HashMap<>(), new HashMap<>());
    }

    private ClusterSnapshot(
            String name,
            Demands demands,
            Map<String, NodeInfo> reported,
            Map<ObjectKey, AdmittedWorkload> holders,
            Map<ObjectKey, AdmittedWorkload> leaving) {
        this.name = name;
        this.demands = demands;
        this.reported = reported;
        this.holders = holders;
        this.leaving = leaving;
    }

    /** A copy to read from. Making a forecast settles where pods are expected, which a mere question must not do. */
    ClusterSnapshot scratch() {
        ClusterSnapshot copy = new ClusterSnapshot(
                name,
                demands,
                Collections.unmodifiableMap(reported),
                Collections.unmodifiableMap(holders),
                Collections.unmodifiableMap(leaving));
        copy.promised.putAll(promised);
        copy.expected.putAll(expected);
        copy.pools = pools;
        copy.avoidedPools = avoidedPools;
        copy.asReported = new NodeDraft(asReported());
        copy.forecast = forecast;
        copy.empty = empty;
        return copy;
    }

    public String name() {
        return name;
    }

    /** When something last happened here that may have made room, by the count that {@link FleetSnapshot} keeps. */
    public long loosenedAt() {
        return loosenedAt;
    }

    void loosen(long at) {
        loosenedAt = at;
    }

    /** Returns whether more has changed than the pods on the nodes. */
    boolean update(Collection<NodeInfo> nodes, Collection<String> removed) {
        boolean reshaped = false;
        Map<String, NodeInfo> replaced = new HashMap<>();
        for (NodeInfo node : nodes) {
            NodeInfo before = reported.put(node.name(), node);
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

    void setPools(List<NodePool> declared, Set<String> avoided) {
        pools = declared;
        avoidedPools = avoided;
        forgetMachines();
        setForecast(null);
    }

    public void add(AdmittedWorkload holder) {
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

    public void remove(ObjectKey holder) {
        AdmittedWorkload left = holders.remove(holder);
        if (drain != null && left != null) {
            drain.remove(left);
        }
        drained = null;
        if (leaving.remove(holder) != null) {
            withoutLeavers = null;
        }
    }

    public Collection<AdmittedWorkload> leaving() {
        return leaving.values();
    }

    public NodeTotals totals() {
        if (totals == null) {
            totals = NodeTotals.of(reported.values());
        }
        return totals;
    }

    public Collection<NodeInfo> reported() {
        return Collections.unmodifiableCollection(reported.values());
    }

    public void expect(ObjectKey workload, NodeAssignment landings) {
        expected.put(workload, landings);
    }

    public void promise(ObjectKey workload, List<PodSet> unbound) {
        List<PodSet> before = unbound.isEmpty() ? promised.remove(workload) : promised.put(workload, unbound);
        if (unbound.isEmpty()) {
            expected.remove(workload);
        }
        if (before == null && forecast != null && !unbound.isEmpty()) {
            NodeDraft draft = new NodeDraft(forecast);
            setForecast(pack(workload, unbound, draft, expected).fits() ? draft.room() : null);
        } else if (!unbound.equals(Objects.requireNonNullElse(before, List.of()))) {
            setForecast(null);
        }
    }

    /** The nodes with the pods that they have now, and those that the pools could add. */
    public NodeSnapshot asReported() {
        if (asReported == null) {
            asReported = new NodeDraft(withPlanned(reported.values()));
        }
        return asReported.room();
    }

    /** The nodes as they will be once every pod that has been sent here is bound. */
    public NodeSnapshot forecast() {
        if (forecast == null) {
            forecast = withPromises(new NodeDraft(asReported()), Set.of(), expected);
        }
        return forecast;
    }

    /** The same, had those left that are leaving. */
    public NodeSnapshot withoutLeavers() {
        if (withoutLeavers == null) {
            withoutLeavers = without(leaving.values());
        }
        return withoutLeavers;
    }

    /** The same, had every job ended that is sure to. A job is promised the nodes that are nearest to that first. */
    public NodeSnapshot drained() {
        if (drained == null) {
            int[] turns = StarvationGuard.emptiestFirst(forecast());
            drain = drain == null ? new NodeTenants(asReported(), holders.values()) : drain;
            Set<ObjectKey> unpromised = promised.keySet().stream()
                    .flatMap(workload -> Stream.ofNullable(holders.get(workload)))
                    .filter(NodeTenants::takes)
                    .map(AdmittedWorkload::key)
                    .collect(Collectors.toSet());
            drained = withPromises(new NodeDraft(drain.of(asReported())), unpromised, new HashMap<>(expected))
                    .inTurns(turns);
        }
        return drained;
    }

    /** The same, had these of its workloads left. */
    public NodeSnapshot without(Collection<AdmittedWorkload> gone) {
        if (gone.isEmpty()) {
            return forecast();
        }
        NodeDraft draft = new NodeDraft(asReported());
        Set<ObjectKey> unpromised = new HashSet<>();
        for (AdmittedWorkload holder : gone) {
            holder.occupancy().bound().keySet().forEach(node -> draft.change(node, holder::goneFrom));
            if (awaits(holder.key())) {
                unpromised.add(holder.key());
            }
        }
        return withPromises(draft, unpromised, new HashMap<>(expected));
    }

    /** The most that it could ever offer: every node empty, and every pool at its largest. */
    public NodeSnapshot empty() {
        if (empty == null) {
            empty = withPlanned(
                    reported.values().stream().map(ClusterSnapshot::emptied).toList());
        }
        return empty;
    }

    public boolean awaits(ObjectKey workload) {
        return promised.containsKey(workload);
    }

    /** Whether every pod that is on its way has a place on a node that exists. */
    public boolean keepsItsPromises() {
        forecast();
        return promised.entrySet().stream().allMatch(promise -> {
            NodeAssignment landings = expected.getOrDefault(promise.getKey(), NodeAssignment.NONE);
            return landings.pods()
                            == promise.getValue().stream()
                                    .mapToLong(PodSet::count)
                                    .sum()
                    && reported.keySet().containsAll(landings.nodes());
        });
    }

    /** The elastic pools that must add a node for a workload's pods. */
    public Set<String> poolsOf(ObjectKey workload) {
        if (!awaits(workload) || !forecast().canGrow()) {
            return Set.of();
        }
        return expected.getOrDefault(workload, NodeAssignment.NONE).nodes().stream()
                .flatMap(node -> NodePool.of(node).stream())
                .collect(Collectors.toSet());
    }

    /** By pod set, the host names of the nodes that the forecast gives a workload, the one filled last at the end. */
    public Map<String, List<String>> hostsOf(ObjectKey workload) {
        Map<String, List<String>> hosts = new TreeMap<>();
        if (promised.containsKey(workload) && forecast().nodes().size() > 1) {
            expected.getOrDefault(workload, NodeAssignment.NONE).byPodSet().forEach((podSet, byNode) -> {
                List<String> named = byNode.keySet().stream()
                        .flatMap(node -> Stream.ofNullable(reported.get(node)))
                        .flatMap(node -> Stream.ofNullable(node.labels().get(AntiAffinityInfo.HOSTNAME)))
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

    private void setForecast(@Nullable NodeSnapshot latest) {
        forecast = latest;
        withoutLeavers = null;
        drained = null;
    }

    private NodeSnapshot withPromises(NodeDraft draft, Set<ObjectKey> except, Map<ObjectKey, NodeAssignment> landings) {
        Map<ObjectKey, List<PodSet>> crowded = new LinkedHashMap<>();
        promised.forEach((workload, pods) -> {
            if (!except.contains(workload)
                    && !pack(workload, pods, draft, landings).fits()) {
                crowded.put(workload, pods);
            }
        });
        // Last, so that pods which have a place keep it.
        crowded.forEach(
                (workload, pods) -> Packing.crowd(pods, landings.getOrDefault(workload, NodeAssignment.NONE), draft));
        return draft.room();
    }

    private static Packing pack(
            ObjectKey workload, List<PodSet> pods, NodeDraft draft, Map<ObjectKey, NodeAssignment> landings) {
        Packing packing = Packing.onto(draft, pods, landings.getOrDefault(workload, NodeAssignment.NONE));
        landings.put(workload, packing.nodes());
        return packing;
    }

    private NodeSnapshot withPlanned(Collection<NodeInfo> real) {
        List<NodeInfo> nodes = new ArrayList<>(real);
        List<NodeInfo> avoided = new ArrayList<>();
        pools.forEach(pool -> pool.planned(real).forEach((avoidedPools.contains(pool.name()) ? avoided : nodes)::add));
        int trusted = nodes.size();
        nodes.addAll(avoided);
        return new NodeSnapshot(name, nodes, trusted, demands);
    }

    private static boolean isSameMachine(NodeInfo before, NodeInfo after) {
        return before.labels().equals(after.labels())
                && before.taints().equals(after.taints())
                && before.allocatable().equals(after.allocatable());
    }

    private static NodeInfo emptied(NodeInfo node) {
        return node.with(node.allocatable(), List.of());
    }
}
