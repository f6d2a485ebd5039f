package fairlead.api.kueue.flavor;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import fairlead.api.kueue.Kueue;
import fairlead.api.kueue.schema.ApiType;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

@JsonClassDescription("The node labels that describe how a data centre is laid out.")
@Group(Kueue.GROUP)
@Version(Kueue.V1BETA2)
@Plural("topologies")
@ShortNames("topo")
@ApiType
public final class Topology extends CustomResource<TopologySpec, Void> {
    private static final long serialVersionUID = 1L;
}
