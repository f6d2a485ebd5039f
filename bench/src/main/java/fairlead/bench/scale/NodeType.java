package fairlead.bench.scale;

import fairlead.api.nodes.NodeTaint;
import fairlead.api.resources.Resources;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A kind of node, and the flavor that stands for it. */
@SuppressWarnings("ImmutableEnumChecker") // Resources is immutable, but does not say so.
enum NodeType {
    CPU(64, 256, 0),
    L4(48, 192, 4),
    A100(96, 1024, 8),
    H100(192, 2048, 8);

    static final String LABEL = "example.com/machine";
    static final String GPU = "nvidia.com/gpu";

    final Resources allocatable;

    NodeType(int cpus, int gibibytes, int gpus) {
        allocatable = Resources.parse(Map.of(
                "cpu",
                "" + cpus,
                "memory",
                gibibytes + "Gi",
                GPU,
                "" + gpus,
                "pods",
                "110",
                "ephemeral-storage",
                "900Gi"));
    }

    String flavor() {
        return name().toLowerCase(Locale.ROOT);
    }

    List<NodeTaint> taints() {
        return this == CPU ? List.of() : List.of(new NodeTaint(GPU, "present", "NoSchedule"));
    }
}
