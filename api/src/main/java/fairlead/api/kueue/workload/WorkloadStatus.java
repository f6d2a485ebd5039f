package fairlead.api.kueue.workload;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.kueue.schema.ApiType;
import fairlead.api.kueue.schema.Atomic;
import fairlead.api.kueue.schema.DnsLabel;
import fairlead.api.kueue.schema.KeyedBy;
import fairlead.api.kueue.schema.ObjectName;
import fairlead.api.kueue.schema.Timestamp;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a workload was given, where it runs and how it has fared. */
@ApiType
@ValidationRule(
        value = "!has(oldSelf.clusterName) || !has(self.clusterName) || oldSelf.clusterName == self.clusterName",
        message = "clusterName cannot go from one cluster to another; clear it first")
@ValidationRule(
        value = "!has(self.clusterName) || !has(self.nominatedClusterNames) || size(self.nominatedClusterNames) == 0",
        message = "clusterName and nominatedClusterNames cannot both be set; clear one")
public record WorkloadStatus(
        @JsonPropertyDescription("Where the workload stands: QuotaReserved, Admitted,"
                + " PodsReady, Evicted, Requeued, Finished and others.")
        @KeyedBy("type")
        @Size(max = 16)
        List<Condition> conditions,

        @JsonPropertyDescription("The quota that the workload holds. Absent while it waits.") @Atomic @Nullable
        Admission admission,

        @JsonPropertyDescription("The back-off after an eviction.") @Nullable
        RequeueState requeueState,

        @JsonPropertyDescription("Pods that are done, so that their quota can go back early.")
        @KeyedBy("name")
        @Size(max = 18)
        List<ReclaimablePod> reclaimablePods,

        @JsonPropertyDescription("The answer of each check that the ClusterQueue asks for.")
        @KeyedBy("name")
        @Size(max = 8)
        List<AdmissionCheckState> admissionChecks,

        @JsonPropertyDescription("What a waiting workload asks for, by pod set.") @KeyedBy("name") @Size(max = 18)
        List<PodSetRequest> resourceRequests,

        @JsonPropertyDescription("Seconds spent admitted in earlier attempts.") @Nullable
        Integer accumulatedPastExecutionTimeSeconds,

        @JsonPropertyDescription("Counts of what has happened to the workload.") @Nullable
        SchedulingStats schedulingStats,

        @JsonPropertyDescription("The worker clusters under consideration. Empty once clusterName is set.")
        @Size(max = 20)
        List<@Size(max = 256) String> nominatedClusterNames,

        @JsonPropertyDescription("The worker cluster that runs the workload.") @Size(max = 256) @Nullable
        String clusterName,

        @JsonPropertyDescription("Failed nodes that the topology assignment still names.")
        @KeyedBy("name")
        @Size(max = 8)
        List<UnhealthyNode> unhealthyNodes,

        @JsonPropertyDescription("The position of each gate in spec.preemptionGates.") @KeyedBy("name") @Size(max = 8)
        List<PreemptionGateState> preemptionGates) {

    @ApiType
    public record Admission(
            @JsonPropertyDescription("The ClusterQueue whose quota is held.") @Nullable @ObjectName
            String clusterQueue,

            @JsonPropertyDescription("What each pod set was given.") @KeyedBy("name") @Size(max = 18)
            List<PodSetAssignment> podSetAssignments) {}

    @ApiType
    public record PodSetAssignment(
            @JsonPropertyDescription("The pod set.") @Default("main") @DnsLabel
            String name,

            @JsonPropertyDescription("The ResourceFlavor given for each resource.")
            Map<String, @ObjectName String> flavors,

            @JsonPropertyDescription("The quota that all pods of the set hold together.")
            Map<String, Quantity> resourceUsage,

            @JsonPropertyDescription("How many pods were admitted.") @Min(0) @Nullable
            Integer count,

            @JsonPropertyDescription("The topology domains that the pods go to.") @Nullable
            TopologyAssignment topologyAssignment,

            @JsonPropertyDescription(
                    "Pending while the topology assignment is put off until later, Ready once it is made.")
            @Size(max = 7)
            @Nullable
            DelayedTopologyRequest delayedTopologyRequest) {}

    public enum DelayedTopologyRequest {
        @JsonProperty("Pending")
        PENDING,
        @JsonProperty("Ready")
        READY
    }

    @ApiType
    public record RequeueState(
            @JsonPropertyDescription("How often the workload has been put back in the queue.") @Min(0) @Nullable
            Integer count,

            @JsonPropertyDescription("The workload is not considered before this time.") @Nullable @Timestamp
            String requeueAt) {}

    @ApiType
    public record ReclaimablePod(
            @JsonPropertyDescription("The pod set.") @Required @DnsLabel
            String name,

            @JsonPropertyDescription("How many of its pods need no quota any more.") @Required @Min(0)
            int count) {}

    @ApiType
    public record PodSetRequest(
            @JsonPropertyDescription("The pod set.") @Required @DnsLabel
            String name,

            @JsonPropertyDescription("What all its pods ask for together.")
            Map<String, Quantity> resources) {}

    @ApiType
    public record SchedulingStats(
            @JsonPropertyDescription("How often the workload was evicted, by cause.")
            @KeyedBy({"reason", "underlyingCause"})
            @Size(max = 256)
            List<Eviction> evictions) {}

    @ApiType
    public record Eviction(
            @JsonPropertyDescription("The reason that the Evicted condition gave.") @Required @Size(max = 316)
            String reason,

            @JsonPropertyDescription("A finer cause, or the empty string.")
            @Required
            @JsonInclude(JsonInclude.Include.NON_NULL)
            @Size(max = 316)
            String underlyingCause,

            @JsonPropertyDescription("How many evictions had this reason and cause.") @Required @Min(0)
            int count) {}

    @ApiType
    public record UnhealthyNode(
            @JsonPropertyDescription("The node.") @Required @Size(max = 63)
            String name) {}

    @ApiType
    public record PreemptionGateState(
            @JsonPropertyDescription("The name of the gate.") @Required @Size(min = 1, max = 63)
            String name,

            @JsonPropertyDescription("Closed keeps the workload from preempting.") @Required
            GatePosition position,

            @JsonPropertyDescription("When position last changed.") @Required @Timestamp
            String lastTransitionTime) {}

    public enum GatePosition {
        @JsonProperty("Closed")
        CLOSED,
        @JsonProperty("Open")
        OPEN
    }
}
