package fairlead.api.kueue;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** Who answers an admission check, and with what settings. */
@ApiType
public record AdmissionCheckSpec(
        @JsonPropertyDescription("The controller that answers this check."
                + " kueue.x-k8s.io/multikueue sends workloads to worker clusters.")
        @Size(min = 1, max = 253)
        @ValidationRule(value = "self == oldSelf", message = "cannot be changed; delete the object and create it again")
        String controllerName,

        @JsonPropertyDescription("The object that configures the check, such as a MultiKueueConfig.") @Nullable
        Parameters parameters) {

    @ApiType
    public record Parameters(
            @JsonPropertyDescription("The API group of the object.") @Size(min = 1) @ApiType.ObjectName
            String apiGroup,

            @JsonPropertyDescription("The kind of the object.")
            @Size(min = 1, max = 63)
            @Pattern("^(?i)[a-z]([-a-z0-9]*[a-z0-9])?$")
            String kind,

            @JsonPropertyDescription("The name of the object.") @Size(min = 1) @ApiType.DnsLabel
            String name) {}
}
