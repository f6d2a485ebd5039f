package fairlead.api.kueue;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;

/** Whether an admission check is ready for use. */
@ApiType
public record AdmissionCheckStatus(
        @JsonPropertyDescription("Active tells whether the check can be answered, and if not, why.")
        List<Condition> conditions) {}
