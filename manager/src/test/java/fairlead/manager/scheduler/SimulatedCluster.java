package fairlead.manager.scheduler;

import static fairlead.manager.Manifests.yaml;

import fairlead.api.Json;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.AntiAffinityInfo;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.nodes.PodSet;
import fairlead.api.resources.Resources;
import fairlead.manager.scheduler.snapshot.ClusterInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A worker's nodes, and a scheduler of its own that binds pods to them. */
public final class SimulatedCluster {
    record Pod(ObjectKey workload, PodSet podSet, String node) {}

    final List<Pod> pods = new ArrayList<>();
    final Map<String, NodeInfo> nodes = new TreeMap<>();
    public ClusterInfo.Contact contact = ClusterInfo.Contact.IN_REACH;
    Set<String> namespaces = Set.of();
    Set<String> avoidedPools = Set.of();
    /** On each node. */
    Resources takenByOthers = Resources.NONE;

    /** They are named n0, n1 and so on. */
    public SimulatedCluster nodes(int count, int gpus, String... labels) {
        return nodes(count, "{nvidia.com/gpu: %d, cpu: 64, memory: 1Ti}".formatted(gpus), labels);
    }

    public SimulatedCluster nodes(int count, String allocatable, String... labels) {
        for (int i = 0; i < count; i++) {
            String name = "n" + nodes.size();
            Map<String, String> all = new TreeMap<>(Json.strings(yaml("{" + String.join(", ", labels) + "}")));
            all.put(AntiAffinityInfo.HOSTNAME, name);
            Resources room = Resources.parse(yaml(allocatable)).with(Resources.PODS, 110);
            nodes.put(name, NodeInfo.empty(name, all, List.of(), room));
        }
        return this;
    }

    /** Binds all the pods or none, on the hosts that they are steered to before any other. */
    boolean bind(ObjectKey workload, List<PodSet> podSets, Map<String, List<String>> steered) {
        for (PodSet podSet : podSets) {
            for (int i = 0; i < podSet.count(); i++) {
                Optional<String> host = Stream.concat(
                                steered.getOrDefault(podSet.name(), List.of()).stream(), nodes.keySet().stream())
                        .filter(node -> takes(now(node), podSet))
                        .findFirst();
                if (host.isEmpty()) {
                    unbind(workload);
                    return false;
                }
                pods.add(new Pod(workload, podSet, host.get()));
            }
        }
        return true;
    }

    void unbind(ObjectKey workload) {
        pods.removeIf(pod -> pod.workload().equals(workload));
    }

    Map<String, Resources> bound(ObjectKey workload) {
        return pods.stream()
                .filter(pod -> pod.workload().equals(workload))
                .collect(Collectors.toMap(
                        Pod::node, pod -> pod.podSet().shape().footprint(), Resources::plus, TreeMap::new));
    }

    List<NodeInfo> report() {
        return nodes.keySet().stream().map(this::now).toList();
    }

    private NodeInfo now(String name) {
        List<PodSet> here = pods.stream()
                .filter(pod -> pod.node().equals(name))
                .map(Pod::podSet)
                .toList();
        NodeInfo node = nodes.get(name);
        return node.with(
                here.stream()
                        .map(pod -> pod.shape().footprint())
                        .reduce(node.allocatable().minus(takenByOthers), Resources::minus),
                here.stream()
                        .map(PodSet::antiAffinity)
                        .filter(pod -> !pod.aversions().isEmpty())
                        .toList());
    }

    private static boolean takes(NodeInfo node, PodSet pod) {
        return pod.shape().mayRunOn(node)
                && node.free().holds(pod.shape().footprint()) > 0
                && node.residents().stream().noneMatch(pod.antiAffinity()::conflictsWith);
    }
}
