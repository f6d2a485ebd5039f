package fairlead.api.kueue.v1beta1;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.kueue.admissioncheck.AdmissionCheckSpec.Parameters;
import fairlead.api.kueue.schema.ApiType;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** Still has retryDelayMinutes. */
@ApiType
public record AdmissionCheckSpec(
        @JsonPropertyDescription("The controller that answers this check."
                + " kueue.x-k8s.io/multikueue sends workloads to worker clusters.")
        @Required
        @Size(min = 1, max = 253)
        @ValidationRule(value = "self == oldSelf", message = "cannot be changed; delete the object and create it again")
        String controllerName,

        @JsonPropertyDescription("The object that configures the check, such as a MultiKueueConfig.") @Nullable
        Parameters parameters,

        @JsonPropertyDescription("Has no effect. Accepted but not stored, as v1beta2 has no such field.")
        @Default("15")
        @Nullable
        Long retryDelayMinutes) {}
