package fairlead.api.kueue;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A LocalQueue's part of its ClusterQueue. */
@ApiType
public record LocalQueueStatus(
        @JsonPropertyDescription("Active tells whether the queue can admit workloads, and if not, why.")
        List<Condition> conditions,

        @JsonPropertyDescription("The quota that workloads hold, by flavor.") @ApiType.KeyedBy("name") @Size(max = 64)
        List<FlavorUsage> flavorsReservation,

        @JsonPropertyDescription("The part of the held quota that belongs to admitted workloads, by flavor.")
        @ApiType.KeyedBy("name")
        @Size(max = 64)
        List<FlavorUsage> flavorsUsage,

        @JsonPropertyDescription("How many workloads wait for quota.") @Nullable
        Integer pendingWorkloads,

        @JsonPropertyDescription("How many unfinished workloads hold quota, admitted or not.") @Nullable
        Integer reservingWorkloads,

        @JsonPropertyDescription("How many unfinished workloads are admitted.") @Nullable
        Integer admittedWorkloads,

        @JsonPropertyDescription("The usage that fair sharing ranks this queue by.") @Nullable
        FairSharingUsage fairSharing) {

    @ApiType
    public record FlavorUsage(
            @JsonPropertyDescription("The ResourceFlavor.") @ApiType.ObjectName
            String name,

            @JsonPropertyDescription("The amounts, by resource.")
            @Required
            @JsonInclude(JsonInclude.Include.NON_NULL)
            @ApiType.KeyedBy("name")
            @Size(max = 64)
            List<ResourceUsage> resources) {}

    @ApiType
    public record ResourceUsage(
            @JsonPropertyDescription("The resource.") String name,

            @JsonPropertyDescription("The amount in use.") @Nullable
            Quantity total) {}

    @ApiType
    public record FairSharingUsage(
            @JsonPropertyDescription("The largest fraction borrowed of any resource, divided by the weight.")
            long weightedShare,

            @JsonPropertyDescription("Past usage, for usage-based admission.") @Nullable
            AdmissionFairSharingStatus admissionFairSharingStatus) {}

    @ApiType
    public record AdmissionFairSharingStatus(
            @JsonPropertyDescription("Usage by resource, averaged so that the recent past counts most.")
            @Required
            @JsonInclude(JsonInclude.Include.NON_NULL)
            Map<String, Quantity> consumedResources,

            @JsonPropertyDescription("When consumedResources was computed.") @ApiType.Timestamp
            String lastUpdate) {}
}
