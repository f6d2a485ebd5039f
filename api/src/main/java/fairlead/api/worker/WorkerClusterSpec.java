package fairlead.api.worker;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.Json;
import fairlead.api.kueue.schema.ApiType;
import fairlead.api.kueue.schema.KeyedBy;
import fairlead.api.kueue.schema.Timestamp;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An operator's settings for which jobs a worker gets. */
@ApiType
public record WorkerClusterSpec(
        @JsonPropertyDescription("True keeps new jobs off this cluster. Those that run there go on.") @Default("false")
        boolean cordon,

        @JsonPropertyDescription(
                "Drains the cluster: it gets no new jobs, and those still there at this time are moved.")
        @Nullable
        @Timestamp
        String drainDeadline,

        @JsonPropertyDescription("True says that the cluster is gone. It gets no jobs, and while it is out of reach"
                + " those assigned to it are queued again at once, whatever their policy.")
        @Default("false")
        boolean givenUp,

        @JsonPropertyDescription("Among the clusters that have room for a job, the cheapest gets it.")
        @Default("0")
        @Min(0)
        int cost,

        @JsonPropertyDescription("The nodes that the cluster's autoscaler adds when pods wait for them.")
        @KeyedBy("name")
        @Size(max = 32)
        List<ElasticPool> elasticPools) {
    public static final WorkerClusterSpec DEFAULT = new WorkerClusterSpec(false, null, false, 0, List.of());

    public WorkerClusterSpec {
        elasticPools = Json.orEmpty(elasticPools);
    }
}
