package fairlead.api.kueue;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** Where the credentials for a worker cluster are. */
@ApiType
public record MultiKueueClusterSpec(
        @JsonPropertyDescription("Where the address and credentials of the worker come from.")
        ClusterSource clusterSource) {

    @ApiType
    @ValidationRule(
            value = "has(self.kubeConfig) != has(self.clusterProfileRef)",
            message = "set either kubeConfig or clusterProfileRef, and not both")
    public record ClusterSource(
            @JsonPropertyDescription("A kubeconfig for the worker.") @Nullable
            KubeConfig kubeConfig,

            @JsonPropertyDescription("A ClusterProfile that describes the worker.") @Nullable
            ClusterProfileRef clusterProfileRef) {}

    @ApiType
    public record KubeConfig(
            @JsonPropertyDescription(
                    "The name of a Secret in the manager's namespace, with the key kubeconfig; or a file path.")
            @Size(min = 1, max = 256)
            String location,

            @JsonPropertyDescription("Whether location names a Secret or a file.") @Default("Secret") @Nullable
            LocationType locationType) {}

    @ApiType
    public enum LocationType {
        SECRET,
        PATH
    }

    @ApiType
    public record ClusterProfileRef(
            @JsonPropertyDescription("The ClusterProfile, in the manager's namespace.") @Size(min = 1, max = 256)
            String name) {}
}
