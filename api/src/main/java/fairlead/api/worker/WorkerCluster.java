package fairlead.api.worker;

import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.BOOLEAN;
import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.DATE;
import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.INTEGER;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import fairlead.api.kueue.schema.ApiType;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.Default;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

@JsonClassDescription("A cluster that Fairlead runs jobs on: its link to the hub and its free room.")
@Group("fairlead.dev")
@Version("v1alpha1")
@ShortNames("wc")
@AdditionalPrinterColumn(name = "Link", jsonPath = ".status.link")
@AdditionalPrinterColumn(name = "Ready", jsonPath = ".status.conditions[?(@.type=='Ready')].status")
@AdditionalPrinterColumn(name = "Nodes", jsonPath = ".status.nodes", type = INTEGER)
@AdditionalPrinterColumn(name = "Free CPU", jsonPath = ".status.free.cpu")
@AdditionalPrinterColumn(name = "Free Memory", jsonPath = ".status.free.memory")
@AdditionalPrinterColumn(name = "Free GPUs", jsonPath = ".status.freeGpus", type = INTEGER)
@AdditionalPrinterColumn(name = "Age", jsonPath = ".metadata.creationTimestamp", type = DATE)
@AdditionalPrinterColumn(name = "Version", jsonPath = ".status.kubernetesVersion", priority = 1)
@AdditionalPrinterColumn(name = "Cordoned", jsonPath = ".spec.cordon", type = BOOLEAN, priority = 1)
@AdditionalPrinterColumn(name = "Cost", jsonPath = ".spec.cost", type = INTEGER, priority = 1)
@AdditionalPrinterColumn(name = "Message", jsonPath = ".status.conditions[?(@.type=='Ready')].message", priority = 1)
@ApiType
public final class WorkerCluster extends CustomResource<WorkerClusterSpec, WorkerClusterStatus> {
    private static final long serialVersionUID = 1L;

    /** The default makes the API server fill in an absent spec, so that its printer columns are never blank. */
    @Override
    @Default("{}")
    public WorkerClusterSpec getSpec() {
        return super.getSpec();
    }

    @Override
    protected WorkerClusterSpec initSpec() {
        return WorkerClusterSpec.DEFAULT;
    }
}
