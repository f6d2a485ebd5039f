package fairlead.api.kueue;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Quota for resources that a pod must get from one flavor, as ClusterQueues and Cohorts declare it. */
@ApiType
@ValidationRule(
        value = "self.flavors.all(x, size(x.resources) == size(self.coveredResources))",
        message = "each flavor must list exactly the resources in coveredResources")
public record ResourceGroup(
        @JsonPropertyDescription("The resources that are given out together, such as cpu and memory.")
        @Required
        @Size(min = 1, max = 64)
        List<String> coveredResources,

        @JsonPropertyDescription("The flavors that offer these resources, in the order in which they are tried.")
        @Required
        @ApiType.KeyedBy("name")
        @Size(min = 1, max = 64)
        List<FlavorQuotas> flavors) {

    @ApiType
    public record FlavorQuotas(
            @JsonPropertyDescription("The ResourceFlavor.") @ApiType.ObjectName
            String name,

            @JsonPropertyDescription("The quota in this flavor for each covered resource.")
            @Required
            @ApiType.KeyedBy("name")
            @Size(min = 1, max = 64)
            List<ResourceQuota> resources) {}

    @ApiType
    public record ResourceQuota(
            @JsonPropertyDescription("The resource, such as cpu or nvidia.com/gpu.")
            String name,

            @JsonPropertyDescription("The amount that can be used without borrowing.")
            Quantity nominalQuota,

            @JsonPropertyDescription("The most that may be borrowed on top of nominalQuota. No limit if absent.")
            @Nullable
            Quantity borrowingLimit,

            @JsonPropertyDescription("The most of nominalQuota that others in the cohort may use. All of it if absent.")
            @Nullable
            Quantity lendingLimit) {}
}
