package fairlead.api.kueue.workload;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.kueue.ApiType;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Min;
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
        List<Condition> conditions,

        @JsonPropertyDescription("The quota that the workload holds. Absent while it waits.") @ApiType.Atomic @Nullable
        Admission admission,

        @JsonPropertyDescription("The back-off after an eviction.") @Nullable
        RequeueState requeueState,

        @JsonPropertyDescription("Pods that are done, so that their quota can go back early.")
        @ApiType.KeyedBy("name")
        @Size(max = 18)
        List<ReclaimablePod> reclaimablePods,

        @JsonPropertyDescription("The answer of each check that the ClusterQueue asks for.")
        @ApiType.KeyedBy("name")
        @Size(max = 8)
        List<AdmissionCheckState> admissionChecks,

        @JsonPropertyDescription("What a waiting workload asks for, by pod set.")
        @ApiType.KeyedBy("name")
        @Size(max = 18)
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
        @ApiType.KeyedBy("name")
        @Size(max = 8)
        List<UnhealthyNode> unhealthyNodes,

        @JsonPropertyDescription("The position of each gate in spec.preemptionGates.")
        @ApiType.KeyedBy("name")
        @Size(max = 8)
        List<PreemptionGateState> preemptionGates) {

    @ApiType
    public record Admission(
            @JsonPropertyDescription("The ClusterQueue whose quota is held.") @Nullable @ApiType.ObjectName
            String clusterQueue,

            @JsonPropertyDescription("What each pod set was given.") @ApiType.KeyedBy("name") @Size(max = 18)
            List<PodSetAssignment> podSetAssignments) {}

    @ApiType
    public record PodSetAssignment(
            @JsonPropertyDescription("The pod set.") @Default("main") @ApiType.DnsLabel
            String name,

            @JsonPropertyDescription("The ResourceFlavor given for each resource.")
            Map<String, @ApiType.ObjectName String> flavors,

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

    @ApiType
    public enum DelayedTopologyRequest {
        PENDING,
        READY
    }

    @ApiType
    public record RequeueState(
            @JsonPropertyDescription("How often the workload has been put back in the queue.") @Min(0) @Nullable
            Integer count,

            @JsonPropertyDescription("The workload is not considered before this time.") @Nullable @ApiType.Timestamp
            String requeueAt) {}

    @ApiType
    public record ReclaimablePod(
            @JsonPropertyDescription("The pod set.") @ApiType.DnsLabel
            String name,

            @JsonPropertyDescription("How many of its pods need no quota any more.") @Min(0)
            int count) {}

    @ApiType
    public record PodSetRequest(
            @JsonPropertyDescription("The pod set.") @ApiType.DnsLabel
            String name,

            @JsonPropertyDescription("What all its pods ask for together.")
            Map<String, Quantity> resources) {}

    @ApiType
    public record SchedulingStats(
            @JsonPropertyDescription("How often the workload was evicted, by cause.")
            @ApiType.KeyedBy({"reason", "underlyingCause"})
            @Size(max = 256)
            List<Eviction> evictions) {}

    @ApiType
    public record Eviction(
            @JsonPropertyDescription("The reason that the Evicted condition gave.") @Size(max = 316)
            String reason,

            @JsonPropertyDescription("A finer cause, or the empty string.")
            @JsonInclude(JsonInclude.Include.NON_NULL)
            @Size(max = 316)
            String underlyingCause,

            @JsonPropertyDescription("How many evictions had this reason and cause.") @Min(0)
            int count) {}

    @ApiType
    public record UnhealthyNode(
            @JsonPropertyDescription("The node.") @Size(max = 63)
            String name) {}

    @ApiType
    public record PreemptionGateState(
            @JsonPropertyDescription("The name of the gate.") @Size(min = 1, max = 63)
            String name,

            @JsonPropertyDescription("Closed keeps the workload from preempting.")
            GatePosition position,

            @JsonPropertyDescription("When position last changed.") @ApiType.Timestamp
            String lastTransitionTime) {}

    @ApiType
    public enum GatePosition {
        CLOSED,
        OPEN
    }
}
