package fairlead.api.kueue.v1beta1;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.Json;
import fairlead.api.kueue.queue.ClusterQueueStatus.FlavorUsage;
import fairlead.api.kueue.queue.LocalQueueStatus.FairSharingUsage;
import fairlead.api.kueue.schema.ApiType;
import fairlead.api.kueue.schema.KeyedBy;
import fairlead.api.kueue.schema.Timestamp;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Still has the list of pending workloads. */
@ApiType
public record ClusterQueueStatus(
        @JsonPropertyDescription("Active tells whether the queue can admit workloads, and if not, why.")
        @KeyedBy("type")
        @Size(max = 16)
        List<Condition> conditions,

        @JsonPropertyDescription("The quota that workloads hold, by flavor.") @KeyedBy("name") @Size(max = 64)
        List<FlavorUsage> flavorsReservation,

        @JsonPropertyDescription("The part of the held quota that belongs to admitted workloads, by flavor.")
        @KeyedBy("name")
        @Size(max = 64)
        List<FlavorUsage> flavorsUsage,

        @JsonPropertyDescription("How many workloads wait for quota.") @Nullable
        Integer pendingWorkloads,

        @JsonPropertyDescription("How many unfinished workloads hold quota, admitted or not.") @Nullable
        Integer reservingWorkloads,

        @JsonPropertyDescription("How many unfinished workloads are admitted.") @Nullable
        Integer admittedWorkloads,

        @JsonPropertyDescription("The share that fair sharing ranks this queue by.") @Nullable
        FairSharingUsage fairSharing,

        @JsonPropertyDescription("The head of the queue. Accepted but not stored, as v1beta2 has no such field.")
        @Nullable
        PendingWorkloadsStatus pendingWorkloadsStatus) {

    public ClusterQueueStatus {
        conditions = Json.orEmpty(conditions);
        flavorsReservation = Json.orEmpty(flavorsReservation);
        flavorsUsage = Json.orEmpty(flavorsUsage);
    }

    @ApiType
    public record PendingWorkloadsStatus(
            @JsonPropertyDescription("The workloads that are next in line.")
            List<PendingWorkload> clusterQueuePendingWorkload,

            @JsonPropertyDescription("When the list last changed.") @Required @Timestamp
            String lastChangeTime) {

        public PendingWorkloadsStatus {
            clusterQueuePendingWorkload = Json.orEmpty(clusterQueuePendingWorkload);
        }
    }

    @ApiType
    public record PendingWorkload(
            @JsonPropertyDescription("The Workload.") @Required
            String name,

            @JsonPropertyDescription("Its namespace.") @Required
            String namespace) {}
}
