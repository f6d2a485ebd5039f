package fairlead.api.kueue;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;

/** Whether a worker cluster can be reached. */
@ApiType
public record MultiKueueClusterStatus(
        @JsonPropertyDescription("Active tells whether the hub is connected to the worker, and if not, why.")
        List<Condition> conditions) {}
