package fairlead.api.kueue;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A set of worker clusters. */
@ApiType
public record MultiKueueConfigSpec(
        @JsonPropertyDescription("The workers, each the name of a MultiKueueCluster or a WorkerCluster.")
        @Required
        @Size(min = 1, max = 20)
        @ValidationRule(
                value = "size(self.filter(i, size(self.filter(j, j == i)) > 1)) == 0",
                message = "a cluster is listed twice; list each once")
        List<@Size(max = 256) String> clusters,

        @JsonPropertyDescription(
                "Whether the hub's quota is set by hand (Manual) or derived from the workers (Automated).")
        @Nullable
        QuotaManagement quotaManagement) {

    @ApiType
    public enum QuotaManagement {
        MANUAL,
        AUTOMATED
    }
}
