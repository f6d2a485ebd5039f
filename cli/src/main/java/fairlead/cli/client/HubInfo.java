package fairlead.cli.client;

import fairlead.api.Json;
import fairlead.api.ManagerInfo;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ResourceType;
import fairlead.api.kube.Secrets;
import fairlead.runtime.kube.ApiPath;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * What the leading manager publishes about its hub, in its mutating webhook configuration.
 *
 * @param namespace the manager's
 * @param origin what marks a worker's objects as this hub's
 * @param caPem what the manager's clients must trust
 */
public record HubInfo(String namespace, String origin, String agentUrl, String caPem) {

    /** Empty if no manager has ever led on the cluster. */
    public static Optional<HubInfo> on(ClusterClient cluster) {
        return cluster.find(ApiPath.of(HubTypes.MUTATING_WEBHOOKS).named("fairlead"))
                .map(webhooks -> {
                    ManagerInfo manager = ManagerInfo.of(Meta.of(webhooks).annotations());
                    JsonNode bundle = Json.object().set("data", webhooks.at("/webhooks/0/clientConfig"));
                    return new HubInfo(
                            manager.namespace(),
                            manager.origin(),
                            manager.agentUrl(),
                            Secrets.text(bundle, "caBundle"));
                });
    }

    /** For a command that cannot do without a hub. The origin defaults to the cluster's ID. */
    public static HubInfo read(ClusterClient server) {
        HubInfo hub = on(server)
                .orElseThrow(() -> new CommandException(
                        ("no manager has run on the cluster at %s. Install one there, or make the hub"
                                        + " your current context or name it with --context.")
                                .formatted(server.address())));
        return hub.origin.isEmpty() ? new HubInfo(hub.namespace, idOf(server), hub.agentUrl, hub.caPem) : hub;
    }

    /** The UID of kube-system identifies a cluster, whatever address leads to it. */
    public static String idOf(ClusterClient cluster) {
        return Meta.of(cluster.get(ApiPath.of(ResourceType.NAMESPACE).named("kube-system")))
                .uid();
    }
}
