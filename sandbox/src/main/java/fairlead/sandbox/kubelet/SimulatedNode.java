package fairlead.sandbox.kubelet;

import fairlead.sandbox.programs.Release;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Taint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A node that exists only as an object: {@code SimulatedNode.named("gpu-1").cpu("64").gpus(8)}. */
public record SimulatedNode(
        String name, Map<String, String> labels, List<Taint> taints, Map<String, String> allocatable) {
    private static final String ARCH = "kubernetes.io/arch";
    private static final String HOSTNAME = "kubernetes.io/hostname";

    public SimulatedNode {
        labels = Map.copyOf(labels);
        taints = List.copyOf(taints);
        allocatable = Map.copyOf(allocatable);
    }

    /** A Linux amd64 node with 8 CPUs and 32 GiB. */
    public static SimulatedNode named(String name) {
        return new SimulatedNode(
                name,
                Map.of(HOSTNAME, name, "kubernetes.io/os", "linux", ARCH, "amd64"),
                List.of(),
                Map.of("cpu", "8", "memory", "32Gi", "ephemeral-storage", "100Gi", "pods", "110"));
    }

    public SimulatedNode renamed(String other) {
        return new SimulatedNode(other, with(labels, HOSTNAME, other), taints, allocatable);
    }

    public SimulatedNode arch(String arch) {
        return label(ARCH, arch);
    }

    public SimulatedNode label(String key, String value) {
        return new SimulatedNode(name, with(labels, key, value), taints, allocatable);
    }

    public SimulatedNode taint(String key, String value, String effect) {
        Taint taint = new Taint(effect, key, null, value);
        return new SimulatedNode(
                name, labels, Stream.concat(taints.stream(), Stream.of(taint)).toList(), allocatable);
    }

    public SimulatedNode cpu(String quantity) {
        return resource("cpu", quantity);
    }

    public SimulatedNode memory(String quantity) {
        return resource("memory", quantity);
    }

    public SimulatedNode gpus(int count) {
        return resource("nvidia.com/gpu", Integer.toString(count));
    }

    public SimulatedNode resource(String resource, String quantity) {
        return new SimulatedNode(name, labels, taints, with(allocatable, resource, quantity));
    }

    public Node toNode(Release release) {
        Map<String, Quantity> resources = new HashMap<>();
        allocatable.forEach((resource, quantity) -> resources.put(resource, new Quantity(quantity)));
        return new NodeBuilder()
                .withNewMetadata()
                .withName(name)
                .withLabels(labels)
                .endMetadata()
                .withNewSpec()
                .withTaints(taints)
                .endSpec()
                .withNewStatus()
                .withCapacity(resources)
                .withAllocatable(resources)
                .addNewCondition()
                .withType("Ready")
                .withStatus("True")
                .withReason("Simulated")
                .endCondition()
                .withNewNodeInfo()
                .withArchitecture(labels.get(ARCH))
                .withOperatingSystem("linux")
                .withKubeletVersion("v" + release + "-simulated")
                .endNodeInfo()
                .endStatus()
                .build();
    }

    private static Map<String, String> with(Map<String, String> map, String key, String value) {
        Map<String, String> copy = new HashMap<>(map);
        copy.put(key, value);
        return copy;
    }
}
