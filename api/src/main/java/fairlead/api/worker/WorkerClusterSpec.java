package fairlead.api.worker;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.kueue.schema.ApiType;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Min;

/** An operator's say in which jobs a worker gets. */
@ApiType
public record WorkerClusterSpec(
        @JsonPropertyDescription("True keeps new jobs off this cluster. Those that run there go on.") @Default("false")
        boolean cordon,

        @JsonPropertyDescription("Among the clusters that have room for a job, the cheapest gets it.")
        @Default("0")
        @Min(0)
        int cost) {}
