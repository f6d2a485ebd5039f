package fairlead.api.kueue.workload;

import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.INTEGER;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import fairlead.api.kueue.Kueue;
import fairlead.api.kueue.schema.ApiType;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import org.jspecify.annotations.Nullable;

@JsonClassDescription("A named priority for queueing and preemption that leaves the pods' own priority alone.")
@Group(Kueue.GROUP)
@Version(Kueue.V1BETA2)
@Plural("workloadpriorityclasses")
@ShortNames("wpc")
@AdditionalPrinterColumn(name = "Value", jsonPath = ".value", type = INTEGER)
@ApiType
public final class WorkloadPriorityClass extends CustomResource<Void, Void> {
    private static final long serialVersionUID = 1L;

    @JsonPropertyDescription("The priority of workloads created with this class. Higher goes first.")
    @Required
    public int value;

    @JsonPropertyDescription("Tells users when to choose this class.")
    @Size(max = 2048)
    public @Nullable String description;
}
