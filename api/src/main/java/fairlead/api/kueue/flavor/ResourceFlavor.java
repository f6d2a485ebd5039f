package fairlead.api.kueue.flavor;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import fairlead.api.kueue.Kueue;
import fairlead.api.kueue.schema.ApiType;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

@JsonClassDescription("A kind of node, such as a GPU model, that has quota of its own.")
@Group(Kueue.GROUP)
@Version(Kueue.V1BETA2)
@ShortNames({"flavor", "flavors", "rf"})
@ApiType
public final class ResourceFlavor extends CustomResource<ResourceFlavorSpec, Void> {
    private static final long serialVersionUID = 1L;
}
