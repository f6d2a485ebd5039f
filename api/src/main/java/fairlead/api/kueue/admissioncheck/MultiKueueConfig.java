package fairlead.api.kueue.admissioncheck;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import fairlead.api.kueue.Kueue;
import fairlead.api.kueue.schema.ApiType;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

@JsonClassDescription("The worker clusters that an AdmissionCheck may send workloads to.")
@Group(Kueue.GROUP)
@Version(Kueue.V1BETA2)
@ShortNames("mkconf")
@ApiType
public final class MultiKueueConfig extends CustomResource<MultiKueueConfigSpec, Void> {
    private static final long serialVersionUID = 1L;
}
