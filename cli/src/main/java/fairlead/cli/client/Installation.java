package fairlead.cli.client;

import fairlead.api.Json;
import fairlead.api.ManagerInfo;
import fairlead.api.kube.Meta;
import fairlead.api.kube.Secrets;
import fairlead.runtime.kube.ApiPath;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * What a cluster shows of the manager that runs there.
 *
 * @param caPem what the manager's clients must trust
 */
public record Installation(ManagerInfo manager, String caPem) {
    /** The name of the manager's Deployment, and of its Lease. */
    public static final String MANAGER = "fairlead-manager";

    /** Empty if no manager has ever led there. */
    public static Optional<Installation> on(ClusterClient cluster) {
        return cluster.find(ApiPath.of(Types.MUTATING_WEBHOOKS).named("fairlead"))
                .map(Installation::of);
    }

    private static Installation of(JsonNode webhooks) {
        JsonNode bundle = Json.object().set("data", webhooks.at("/webhooks/0/clientConfig"));
        return new Installation(ManagerInfo.of(Meta.of(webhooks).annotations()), Secrets.text(bundle, "caBundle"));
    }
}
