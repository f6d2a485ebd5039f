package fairlead.api.kueue.admissioncheck;

import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.DATE;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import fairlead.api.kueue.Kueue;
import fairlead.api.kueue.schema.ApiType;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

@JsonClassDescription("A worker cluster, and how the hub reaches it.")
@Group(Kueue.GROUP)
@Version(Kueue.V1BETA2)
@ShortNames("mkc")
@AdditionalPrinterColumn(name = "Connected", jsonPath = ".status.conditions[?(@.type=='Active')].status")
@AdditionalPrinterColumn(name = "Age", jsonPath = ".metadata.creationTimestamp", type = DATE)
@ApiType
public final class MultiKueueCluster extends CustomResource<MultiKueueClusterSpec, MultiKueueClusterStatus> {
    private static final long serialVersionUID = 1L;
}
