package fairlead.api.kueue.v1beta1;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.Json;
import fairlead.api.kueue.queue.LocalQueueStatus.FairSharingUsage;
import fairlead.api.kueue.queue.LocalQueueStatus.FlavorUsage;
import fairlead.api.kueue.schema.ApiType;
import fairlead.api.kueue.schema.Atomic;
import fairlead.api.kueue.schema.KeyedBy;
import fairlead.api.kueue.schema.ObjectName;
import fairlead.api.kueue.schema.Unique;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Taint;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Says flavorUsage for flavorsUsage, and still describes the flavors. */
@ApiType
public record LocalQueueStatus(
        @JsonPropertyDescription("Active tells whether the queue can admit workloads, and if not, why.")
        @KeyedBy("type")
        @Size(max = 16)
        List<Condition> conditions,

        @JsonPropertyDescription("The quota that workloads hold, by flavor.") @KeyedBy("name") @Size(max = 64)
        List<FlavorUsage> flavorsReservation,

        @JsonPropertyDescription("The part of the held quota that belongs to admitted workloads, by flavor.")
        @KeyedBy("name")
        @Size(max = 64)
        List<FlavorUsage> flavorUsage,

        @JsonPropertyDescription("How many workloads wait for quota.") @Nullable
        Integer pendingWorkloads,

        @JsonPropertyDescription("How many unfinished workloads hold quota, admitted or not.") @Nullable
        Integer reservingWorkloads,

        @JsonPropertyDescription("How many unfinished workloads are admitted.") @Nullable
        Integer admittedWorkloads,

        @JsonPropertyDescription("The usage that fair sharing ranks this queue by.") @Nullable
        FairSharingUsage fairSharing,

        @JsonPropertyDescription(
                "The flavors of the ClusterQueue. Accepted but not stored, as v1beta2 has no such field.")
        @KeyedBy("name")
        @Size(max = 64)
        List<Flavor> flavors) {

    public LocalQueueStatus {
        conditions = Json.orEmpty(conditions);
        flavorsReservation = Json.orEmpty(flavorsReservation);
        flavorUsage = Json.orEmpty(flavorUsage);
        flavors = Json.orEmpty(flavors);
    }

    @ApiType
    public record Flavor(
            @JsonPropertyDescription("The ResourceFlavor.") @Required @ObjectName
            String name,

            @JsonPropertyDescription("The resources that it offers.") @Unique @Size(max = 64)
            List<String> resources,

            @JsonPropertyDescription("The labels of its nodes.") @Atomic @Size(max = 8)
            Map<String, String> nodeLabels,

            @JsonPropertyDescription("The taints of its nodes.") @Size(max = 8)
            List<Taint> nodeTaints,

            @JsonPropertyDescription("The layout of its nodes.") @Nullable
            FlavorTopology topology) {

        public Flavor {
            resources = Json.orEmpty(resources);
            nodeLabels = Json.orEmpty(nodeLabels);
            nodeTaints = Json.orEmpty(nodeTaints);
        }
    }

    @ApiType
    public record FlavorTopology(
            @JsonPropertyDescription("The Topology.") @Required @ObjectName
            String name,

            @JsonPropertyDescription("Its node labels, widest first.") @Required @Size(min = 1, max = 16)
            List<String> levels) {

        public FlavorTopology {
            levels = Json.orEmpty(levels);
        }
    }
}
