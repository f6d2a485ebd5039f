package fairlead.api.kueue.queue;

import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.INTEGER;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import fairlead.api.kueue.Kueue;
import fairlead.api.kueue.schema.ApiType;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

@JsonClassDescription("A namespace's way into a ClusterQueue. Jobs name it in their queue label.")
@Group(Kueue.GROUP)
@Version(Kueue.V1BETA2)
@ShortNames({"queue", "queues", "lq"})
@AdditionalPrinterColumn(name = "ClusterQueue", jsonPath = ".spec.clusterQueue")
@AdditionalPrinterColumn(name = "Pending Workloads", jsonPath = ".status.pendingWorkloads", type = INTEGER)
@AdditionalPrinterColumn(name = "Admitted Workloads", jsonPath = ".status.admittedWorkloads", type = INTEGER)
@ApiType
public final class LocalQueue extends CustomResource<LocalQueueSpec, LocalQueueStatus> implements Namespaced {
    private static final long serialVersionUID = 1L;
}
