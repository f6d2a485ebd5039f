package fairlead.api.kueue.v1beta1;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.kueue.admissioncheck.MultiKueueClusterSpec.ClusterProfileRef;
import fairlead.api.kueue.admissioncheck.MultiKueueClusterSpec.LocationType;
import fairlead.api.kueue.schema.ApiType;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import org.jspecify.annotations.Nullable;

/** Has no clusterSource around its two fields. */
@ApiType
public record MultiKueueClusterSpec(
        @JsonPropertyDescription("A kubeconfig for the worker. Leave its location empty to use clusterProfileRef.")
        @Required
        KubeConfig kubeConfig,

        @JsonPropertyDescription("A ClusterProfile that describes the worker.") @Nullable
        ClusterProfileRef clusterProfileRef) {

    @ApiType
    public record KubeConfig(
            @JsonPropertyDescription(
                    "The name of a Secret in the manager's namespace, with the key kubeconfig; or a file path.")
            @Required
            @JsonInclude(JsonInclude.Include.NON_NULL)
            String location,

            @JsonPropertyDescription("Whether location names a Secret or a file.") @Required @Default("Secret")
            LocationType locationType) {}
}
