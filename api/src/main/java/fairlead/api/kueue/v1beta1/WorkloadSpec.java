package fairlead.api.kueue.v1beta1;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.Json;
import fairlead.api.kueue.schema.ApiType;
import fairlead.api.kueue.schema.Atomic;
import fairlead.api.kueue.schema.DnsLabel;
import fairlead.api.kueue.schema.KeyedBy;
import fairlead.api.kueue.schema.ObjectName;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Names the priority class in two fields, and has neither preemption gates nor nested slices. */
@ApiType
@ValidationRule(
        value = "has(self.priorityClassName) ? has(self.priority) : true",
        message = "priorityClassName needs priority; set it to the value of the class")
public record WorkloadSpec(
        @JsonPropertyDescription("The groups of identical pods that must start together.")
        @Required
        @KeyedBy("name")
        @Size(min = 1, max = 18)
        List<PodSet> podSets,

        @JsonPropertyDescription(
                "The LocalQueue, in the same namespace, that the workload waits in. Fixed while it holds quota.")
        @Nullable
        @ObjectName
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

        @JsonPropertyDescription("The class that priority was taken from.") @Nullable @ObjectName
        String priorityClassName,

        @JsonPropertyDescription("The kind of class that priorityClassName names. Without it the name is not stored.")
        @Default("")
        @Nullable
        PriorityClassSource priorityClassSource) {

    public WorkloadSpec {
        podSets = Json.orEmpty(podSets);
    }

    @ApiType
    @ValidationRule(
            value = "has(self.minCount) ? self.minCount <= self.count : true",
            message = "minCount is above count; lower it")
    public record PodSet(
            @JsonPropertyDescription("Tells this pod set from the workload's others.") @Default("main") @DnsLabel
            String name,

            @JsonPropertyDescription("The pod template, as the job has it.")
            @Required
            @JsonInclude(JsonInclude.Include.NON_NULL)
            @Atomic
            JsonNode template,

            @JsonPropertyDescription("How many pods the set has.") @Required @Default("1") @Min(0)
            int count,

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
            Integer podSetSliceSize) {}

    public enum PriorityClassSource {
        @JsonProperty("kueue.x-k8s.io/workloadpriorityclass")
        WORKLOAD,
        @JsonProperty("scheduling.k8s.io/priorityclass")
        POD,
        @JsonProperty("")
        NONE
    }
}
