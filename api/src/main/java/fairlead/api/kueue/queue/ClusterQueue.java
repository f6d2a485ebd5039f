package fairlead.api.kueue.queue;

import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.INTEGER;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import fairlead.api.kueue.Kueue;
import fairlead.api.kueue.schema.ApiType;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

@JsonClassDescription("A pool of quota, and the rules by which workloads get it.")
@Group(Kueue.GROUP)
@Version(Kueue.V1BETA2)
@ShortNames("cq")
@AdditionalPrinterColumn(name = "Cohort", jsonPath = ".spec.cohortName")
@AdditionalPrinterColumn(name = "Strategy", jsonPath = ".spec.queueingStrategy", priority = 1)
@AdditionalPrinterColumn(name = "Pending Workloads", jsonPath = ".status.pendingWorkloads", type = INTEGER)
@AdditionalPrinterColumn(
        name = "Admitted Workloads",
        jsonPath = ".status.admittedWorkloads",
        type = INTEGER,
        priority = 1)
@ApiType
public final class ClusterQueue extends CustomResource<ClusterQueueSpec, ClusterQueueStatus> {
    private static final long serialVersionUID = 1L;
}
