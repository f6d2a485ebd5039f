package fairlead.api.kueue.admissioncheck;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.kueue.schema.ApiType;
import fairlead.api.kueue.schema.KeyedBy;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;

/** Whether a worker cluster can be reached. */
@ApiType
public record MultiKueueClusterStatus(
        @JsonPropertyDescription("Active tells whether the hub is connected to the worker, and if not, why.")
        @KeyedBy("type")
        @Size(max = 16)
        List<Condition> conditions) {}
