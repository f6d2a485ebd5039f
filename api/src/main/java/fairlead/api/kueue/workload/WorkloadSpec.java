package fairlead.api.kueue.workload;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.kueue.ApiType;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What a job needs in order to run. */
@ApiType
@ValidationRule(
        value = "!has(self.priorityClassRef) || has(self.priority)",
        message = "priorityClassRef needs priority; set it to the value of the class")
public record WorkloadSpec(
        @JsonPropertyDescription("The groups of identical pods that must start together.")
        @ApiType.KeyedBy("name")
        @Size(min = 1, max = 18)
        List<PodSet> podSets,

        @JsonPropertyDescription(
                "The LocalQueue, in the same namespace, that the workload waits in. Fixed while it holds quota.")
        @Nullable
        @ApiType.ObjectName
        String queueName,

        @JsonPropertyDescription("Higher goes first. Taken from the priority class when there is one.") @Nullable
        Integer priority,

        @JsonPropertyDescription("Set to false to stop the workload and keep it out of the queue.")
        @Default("true")
        @Nullable
        Boolean active,

        @JsonPropertyDescription("The workload is deactivated once it has been admitted this long, over all attempts.")
        @Min(1)
        @Nullable
        Integer maximumExecutionTimeSeconds,

        @JsonPropertyDescription("The class that priority was taken from.") @Nullable
        PriorityClassRef priorityClassRef,

        @JsonPropertyDescription("The workload preempts no other while one of these gates is closed.")
        @ApiType.KeyedBy("name")
        @Size(max = 8)
        List<PreemptionGate> preemptionGates) {

    @ApiType
    @ValidationRule(
            value = "has(self.minCount) ? self.minCount <= self.count : true",
            message = "minCount is above count; lower it")
    public record PodSet(
            @JsonPropertyDescription("Tells this pod set from the workload's others.")
            @Default("main")
            @ApiType.DnsLabel
            String name,

            @JsonPropertyDescription("The pod template, as the job has it.")
            @JsonInclude(JsonInclude.Include.NON_NULL)
            @ApiType.Atomic
            JsonNode template,

            @JsonPropertyDescription("How many pods the set has.") @Default("1") @Min(0) @Nullable
            Integer count,

            @JsonPropertyDescription("The fewest pods the job can run with, if it accepts partial admission.")
            @Min(1)
            @Nullable
            Integer minCount,

            @JsonPropertyDescription("How close together the pods must run.") @Nullable
            TopologyRequest topologyRequest) {}

    @ApiType
    public record TopologyRequest(
            @JsonPropertyDescription("The node label of the level at which all pods must share one domain.")
            @Size(max = 63)
            @Nullable
            String required,

            @JsonPropertyDescription(
                    "The node label of the level at which the pods should share one domain; wider levels are tried next.")
            @Size(max = 63)
            @Nullable
            String preferred,

            @JsonPropertyDescription("True if the pods may go wherever there is room.") @Nullable
            Boolean unconstrained,

            @JsonPropertyDescription("The pod label that holds each pod's rank.") @Size(max = 317) @Nullable
            String podIndexLabel,

            @JsonPropertyDescription(
                    "The pod label that holds the number of a pod's subgroup, such as a JobSet's child Job.")
            @Size(max = 317)
            @Nullable
            String subGroupIndexLabel,

            @JsonPropertyDescription("How many subgroups the pod set has.") @Nullable
            Integer subGroupCount,

            @JsonPropertyDescription("Pod sets with the same group name get the same flavor and domain.")
            @Size(max = 256)
            @Nullable
            String podSetGroupName,

            @JsonPropertyDescription("The node label of the level at which each slice of pods must share one domain.")
            @Size(max = 63)
            @Nullable
            String podSetSliceRequiredTopology,

            @JsonPropertyDescription("How many pods make a slice.") @Nullable
            Integer podSetSliceSize,

            @JsonPropertyDescription("Slices within slices, from the widest level to the narrowest.") @Size(max = 3)
            List<SliceConstraint> podsetSliceRequiredTopologyConstraints) {}

    @ApiType
    public record SliceConstraint(
            @JsonPropertyDescription("The node label of the level at which each slice must share one domain.")
            @Size(min = 1, max = 63)
            String topology,

            @JsonPropertyDescription("How many pods make a slice at this level.") @Min(1)
            int size) {}

    @ApiType
    @ValidationRule(
            value = "self.group == 'scheduling.k8s.io' ? self.kind == 'PriorityClass' : true",
            message = "with group scheduling.k8s.io, set kind to PriorityClass")
    @ValidationRule(
            value = "self.group == 'kueue.x-k8s.io' ? self.kind == 'WorkloadPriorityClass' : true",
            message = "with group kueue.x-k8s.io, set kind to WorkloadPriorityClass")
    public record PriorityClassRef(
            @JsonPropertyDescription("The API group of the class.")
            PriorityClassGroup group,

            @JsonPropertyDescription("The kind of the class.")
            PriorityClassKind kind,

            @JsonPropertyDescription("The name of the class.") @Size(min = 1) @ApiType.ObjectName
            String name) {}

    public enum PriorityClassGroup {
        @JsonProperty("kueue.x-k8s.io")
        KUEUE,
        @JsonProperty("scheduling.k8s.io")
        SCHEDULING
    }

    @ApiType
    public enum PriorityClassKind {
        WORKLOAD_PRIORITY_CLASS,
        PRIORITY_CLASS
    }

    @ApiType
    public record PreemptionGate(
            @JsonPropertyDescription("The name of the gate.") @Size(min = 1, max = 63)
            String name) {}
}
