package fairlead.bench.scale;

import fairlead.api.nodes.InterPodRules;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.nodes.PodSet;
import fairlead.api.resources.Resources;
import fairlead.manager.queues.WorkerProfile;
import fairlead.manager.scheduler.snapshot.ClusterInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** A worker's nodes, with a first-fit scheduler. */
public final class SimulatedCluster {
    static final String RACK_LABEL = "example.com/rack";
    static final String REGION_LABEL = "example.com/region";
    static final int RACK_SIZE = 16;
    static final int REGIONS = 3;

    private final int number;
    private final String name;
    private final Map<String, NodeInfo> nodes = new LinkedHashMap<>();

    public SimulatedCluster(int number, List<NodeInfo> empty) {
        this.number = number;
        this.name = "worker-%03d".formatted(number);
        empty.forEach(node -> nodes.put(node.name(), node));
    }

    /** With one type of CPU node and two types of GPU node. */
    private SimulatedCluster(int number, int size) {
        this(number, List.of());
        NodeType[] withGpus = {NodeType.A100, NodeType.H100, NodeType.L4};
        NodeType[] byRack = {NodeType.CPU, withGpus[number / REGIONS % 3], withGpus[(number / REGIONS + 1) % 3]};
        for (int i = 0; i < size; i++) {
            NodeType machine = byRack[i / RACK_SIZE % byRack.length];
            String host = "%s-node-%04d".formatted(name, i);
            Map<String, String> labels = Map.of(
                    InterPodRules.HOSTNAME,
                    host,
                    "kubernetes.io/arch",
                    "amd64",
                    "kubernetes.io/os",
                    "linux",
                    "node.kubernetes.io/instance-type",
                    machine.flavor() + "-large",
                    "topology.kubernetes.io/region",
                    region(),
                    "topology.kubernetes.io/zone",
                    region() + "-" + i / RACK_SIZE % 2,
                    "example.com/node-pool",
                    name() + "-" + machine.flavor(),
                    "example.com/image",
                    "node-image-2030-01",
                    RACK_LABEL,
                    "rack-" + i / RACK_SIZE,
                    NodeType.LABEL,
                    machine.flavor());
            nodes.put(host, NodeInfo.empty(host, labels, machine.taints(), machine.allocatable));
        }
    }

    /** Clusters with this many nodes in total, each between half and one and a half times the mean size. */
    public static List<SimulatedCluster> fleet(int clusters, int nodes, long seed) {
        Random random = new Random(seed);
        double[] weights = random.doubles(clusters, 0.5, 1.5).toArray();
        double perWeight = nodes / Arrays.stream(weights).sum();
        List<SimulatedCluster> fleet = new ArrayList<>();
        int left = nodes;
        for (int i = 0; i < clusters; i++) {
            int size = i == clusters - 1 ? left : (int) (weights[i] * perWeight);
            fleet.add(new SimulatedCluster(i, size));
            left -= size;
        }
        return fleet;
    }

    /** What the scheduler is told of it: in reach, without pools, and serving the benchmarks' kind of job. */
    public ClusterInfo info(WorkerProfile profile) {
        return new ClusterInfo(
                name(),
                profile.cost(),
                profile.labels(),
                List.of(JobMix.KIND.name()),
                List.of(),
                Set.of(),
                List.of(),
                Set.of(),
                ClusterInfo.Contact.IN_REACH,
                Optional.empty());
    }

    public String name() {
        return name;
    }

    String region() {
        return "region-" + number % REGIONS;
    }

    int cost() {
        return number % 7;
    }

    public List<NodeInfo> nodes() {
        return List.copyOf(nodes.values());
    }

    public List<NodeInfo> nodes(Collection<String> names) {
        return names.stream().map(this::node).toList();
    }

    public Collection<String> nodeNames() {
        return Collections.unmodifiableSet(nodes.keySet());
    }

    /**
     * Binds all the pods, and returns what they take on each node. As under a preferred affinity, it fills these nodes
     * in turn, and then any others. Throws if the pods do not fit.
     */
    public Map<String, Resources> bind(PodSet pods, Collection<String> preferred) {
        return tryBind(pods, preferred)
                .orElseThrow(() -> new IllegalStateException(
                        "%s was sent pods that it has no room for: %s".formatted(name(), pods)));
    }

    /** As {@link #bind}, but binds nothing and returns empty if the pods do not fit. */
    Optional<Map<String, Resources>> tryBind(PodSet pods, Collection<String> preferred) {
        Resources footprint = pods.shape().footprint();
        long mostPerNode = pods.interPod().conflictsWith(pods.interPod()) ? 1 : pods.count();
        Map<String, Resources> bound = new LinkedHashMap<>();
        long left = pods.count();
        Iterator<String> hosts = Stream.concat(preferred.stream(), nodes.keySet().stream())
                .distinct()
                .iterator();
        while (left > 0 && hosts.hasNext()) {
            String host = hosts.next();
            NodeInfo node = node(host);
            long here = Math.min(Math.min(left, mostPerNode), node.free().holds(footprint));
            if (here > 0 && pods.shape().mayRunOn(node)) {
                bound.put(host, footprint.times(here));
                left -= here;
            }
        }
        if (left > 0) {
            return Optional.empty();
        }
        take(bound);
        return Optional.of(bound);
    }

    void take(Map<String, Resources> byNode) {
        byNode.forEach((name, taken) -> nodes.put(name, node(name).less(taken)));
    }

    public void release(Map<String, Resources> byNode) {
        byNode.forEach((name, taken) ->
                nodes.put(name, node(name).with(node(name).free().plus(taken), List.of())));
    }

    private NodeInfo node(String name) {
        return Objects.requireNonNull(nodes.get(name), name);
    }
}
