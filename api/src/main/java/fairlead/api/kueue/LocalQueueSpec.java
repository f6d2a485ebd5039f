package fairlead.api.kueue;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** The ClusterQueue that a LocalQueue feeds. */
@ApiType
public record LocalQueueSpec(
        @JsonPropertyDescription("The ClusterQueue whose quota these workloads use. Cannot be changed.")
        @ValidationRule(value = "self == oldSelf", message = "cannot be changed; delete the object and create it again")
        @Nullable
        @ApiType.ObjectName
        String clusterQueue,

        @JsonPropertyDescription(
                "Hold admits nothing new, HoldAndDrain also evicts what runs, None lets the queue work.")
        @Default("None")
        ClusterQueueSpec.@Nullable StopPolicy stopPolicy,

        @JsonPropertyDescription("This queue's weight among those that feed the same ClusterQueue.") @Nullable
        FairSharing fairSharing) {}
