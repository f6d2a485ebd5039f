package fairlead.api.kueue.queue;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import fairlead.api.kueue.Kueue;
import fairlead.api.kueue.schema.ApiType;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

@JsonClassDescription("A group of ClusterQueues and other Cohorts that lend each other unused quota.")
@Group(Kueue.GROUP)
@Version(Kueue.V1BETA2)
@ShortNames("co")
@ApiType
public final class Cohort extends CustomResource<CohortSpec, CohortStatus> {
    private static final long serialVersionUID = 1L;
}
