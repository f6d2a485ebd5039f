package fairlead.api.worker;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.kueue.schema.ApiType;
import fairlead.api.kueue.schema.DnsLabel;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Taint;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A group of identical nodes that an autoscaler grows on demand. */
@ApiType
public record ElasticPool(
        @JsonPropertyDescription("Tells this pool from the cluster's others.") @Required @DnsLabel
        String name,

        @JsonPropertyDescription("What a new node offers to jobs, after its DaemonSets. Unless given, pods is 110.")
        @Required
        @Size(min = 1, max = 64)
        Map<String, Quantity> allocatable,

        @JsonPropertyDescription("The labels of a new node. A node that has them all counts towards maxNodes.")
        @Required
        @Size(min = 1, max = 64)
        Map<String, String> labels,

        @JsonPropertyDescription("The taints of a new node.") @Size(max = 16)
        List<Taint> taints,

        @JsonPropertyDescription("The most nodes that the pool can have.") @Required @Min(0) @Max(5000)
        int maxNodes,

        @JsonPropertyDescription(
                "How long a job waits for new nodes. Then it moves, and the pool is avoided for as long, or 5 minutes at least.")
        @Default("600")
        @Min(1)
        @Nullable
        Integer scaleUpTimeoutSeconds) {}
