package fairlead.api.kueue.v1beta1;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.Json;
import fairlead.api.kueue.schema.ApiType;
import fairlead.api.kueue.schema.Atomic;
import fairlead.api.kueue.schema.DnsLabel;
import fairlead.api.kueue.schema.KeyedBy;
import fairlead.api.kueue.schema.ObjectName;
import fairlead.api.kueue.workload.AdmissionCheckState;
import fairlead.api.kueue.workload.WorkloadStatus.DelayedTopologyRequest;
import fairlead.api.kueue.workload.WorkloadStatus.PodSetRequest;
import fairlead.api.kueue.workload.WorkloadStatus.ReclaimablePod;
import fairlead.api.kueue.workload.WorkloadStatus.RequeueState;
import fairlead.api.kueue.workload.WorkloadStatus.SchedulingStats;
import fairlead.api.kueue.workload.WorkloadStatus.UnhealthyNode;
import fairlead.api.kueue.workload.WorkloadValidation;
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

/** Lists topology domains one by one. The misspelt field is part of the API. */
@ApiType
@ValidationRule(
        value = WorkloadValidation.CLUSTER_IS_FIXED,
        message = "clusterName cannot go from one cluster to another; clear it first")
@ValidationRule(
        value = WorkloadValidation.CHOSEN_OR_NOMINATED,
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
        Integer accumulatedPastExexcutionTimeSeconds,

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
        List<UnhealthyNode> unhealthyNodes) {

    public WorkloadStatus {
        conditions = Json.orEmpty(conditions);
        reclaimablePods = Json.orEmpty(reclaimablePods);
        admissionChecks = Json.orEmpty(admissionChecks);
        resourceRequests = Json.orEmpty(resourceRequests);
        nominatedClusterNames = Json.orEmpty(nominatedClusterNames);
        unhealthyNodes = Json.orEmpty(unhealthyNodes);
    }

    @ApiType
    public record Admission(
            @JsonPropertyDescription("The ClusterQueue whose quota is held.") @Required @ObjectName
            String clusterQueue,

            @JsonPropertyDescription("What each pod set was given.")
            @Required
            @JsonInclude(JsonInclude.Include.NON_NULL)
            @KeyedBy("name")
            @Size(max = 18)
            List<PodSetAssignment> podSetAssignments) {

        public Admission {
            podSetAssignments = Json.orEmpty(podSetAssignments);
        }
    }

    @ApiType
    public record PodSetAssignment(
            @JsonPropertyDescription("The pod set.") @Required @Default("main") @DnsLabel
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
            DelayedTopologyRequest delayedTopologyRequest) {

        public PodSetAssignment {
            flavors = Json.orEmpty(flavors);
            resourceUsage = Json.orEmpty(resourceUsage);
        }
    }

    @ApiType
    public record TopologyAssignment(
            @JsonPropertyDescription("The node labels that identify a domain, widest first.")
            @Required
            @Size(min = 1, max = 16)
            List<@Size(max = 317) String> levels,

            @JsonPropertyDescription("The domains that get pods.") @Required @JsonInclude(JsonInclude.Include.NON_NULL)
            List<Domain> domains) {

        public TopologyAssignment {
            levels = Json.orEmpty(levels);
            domains = Json.orEmpty(domains);
        }
    }

    @ApiType
    public record Domain(
            @JsonPropertyDescription("The domain's label value at each level.") @Required @Size(min = 1, max = 16)
            List<String> values,

            @JsonPropertyDescription("How many pods go there.") @Required @Min(1)
            int count) {

        public Domain {
            values = Json.orEmpty(values);
        }
    }
}
