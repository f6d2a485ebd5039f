package fairlead.api.kueue;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How much of a ClusterQueue is in use, and how many workloads wait for it. */
@ApiType
public record ClusterQueueStatus(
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

        @JsonPropertyDescription("The share that fair sharing ranks this queue by.")
        FairSharing.@Nullable Status fairSharing) {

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
            Quantity total,

            @JsonPropertyDescription("The part of total that is above the nominal quota.") @Nullable
            Quantity borrowed) {}
}
