package fairlead.api.kueue.admissioncheck;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.kueue.schema.ApiType;
import fairlead.api.kueue.schema.KeyedBy;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;

/** Whether an admission check is ready for use. */
@ApiType
public record AdmissionCheckStatus(
        @JsonPropertyDescription("Active tells whether the check can be answered, and if not, why.")
        @KeyedBy("type")
        @Size(max = 16)
        List<Condition> conditions) {}
