package fairlead.api.kueue.admissioncheck;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import fairlead.api.kueue.Kueue;
import fairlead.api.kueue.schema.ApiType;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

@JsonClassDescription("A condition besides quota that a workload must meet before it starts.")
@Group(Kueue.GROUP)
@Version(Kueue.V1BETA2)
@ShortNames("ac")
@ApiType
public final class AdmissionCheck extends CustomResource<AdmissionCheckSpec, AdmissionCheckStatus> {
    private static final long serialVersionUID = 1L;
}
