package fairlead.api.kueue;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.Toleration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The nodes that a flavor stands for. */
@ApiType
@ValidationRule(
        value = "!has(self.topologyName) || self.nodeLabels.size() >= 1",
        message = "a flavor with a topology must select its nodes; add to nodeLabels")
@ValidationRule(
        value = "!has(oldSelf.topologyName) || (has(self.nodeLabels) == has(oldSelf.nodeLabels)"
                + " && (!has(self.nodeLabels) || self.nodeLabels == oldSelf.nodeLabels))",
        message = "nodeLabels cannot change in a flavor that has a topology; create another flavor")
@ValidationRule(
        value = "!has(oldSelf.topologyName) || (has(self.tolerations) == has(oldSelf.tolerations)"
                + " && (!has(self.tolerations) || self.tolerations == oldSelf.tolerations))",
        message = "tolerations cannot change in a flavor that has a topology; create another flavor")
@ValidationRule(
        value = "!has(oldSelf.topologyName) || (has(self.topologyName) && self.topologyName == oldSelf.topologyName)",
        message = "topologyName cannot change once set; create another flavor")
public record ResourceFlavorSpec(
        @JsonPropertyDescription(
                "The labels of this flavor's nodes. Pods given the flavor get them as a node selector.")
        @ApiType.Atomic
        @Size(max = 8)
        Map<String, String> nodeLabels,

        @JsonPropertyDescription("Taints that a workload must tolerate to be given this flavor.") @Size(max = 8)
        List<Taint> nodeTaints,

        @JsonPropertyDescription("Tolerations added to pods that are given this flavor.") @Size(max = 8)
        List<Toleration> tolerations,

        @JsonPropertyDescription("The Topology of this flavor's nodes, for topology-aware scheduling.")
        @Nullable
        @ApiType.ObjectName
        String topologyName) {}
