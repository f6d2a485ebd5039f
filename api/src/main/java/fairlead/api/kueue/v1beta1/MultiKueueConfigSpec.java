package fairlead.api.kueue.v1beta1;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.Json;
import fairlead.api.kueue.schema.ApiType;
import fairlead.api.kueue.schema.Unique;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;

/** Has no quotaManagement. */
@ApiType
public record MultiKueueConfigSpec(
        @JsonPropertyDescription("The workers, each the name of a MultiKueueCluster or a WorkerCluster.")
        @Required
        @Unique
        @Size(min = 1, max = 20)
        List<String> clusters) {

    public MultiKueueConfigSpec {
        clusters = Json.orEmpty(clusters);
    }
}
