package fairlead.cli.command.membership;

import fairlead.api.ManagerInfo;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ResourceType;
import fairlead.cli.client.ApiPath;
import fairlead.cli.client.ClusterClient;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.Installation;

/**
 * The hub, as a worker is tied to it.
 *
 * @param namespace the manager's
 * @param origin what marks a worker's objects as this hub's
 * @param agentUrl empty if the manager is too old to say
 */
record HubInfo(String clusterId, String namespace, String origin, String agentUrl, String caPem) {
    static HubInfo read(ClusterClient server) {
        Installation installation = Installation.on(server)
                .orElseThrow(() -> new CommandException(
                        ("no manager has run on the cluster at %s. Install one there, or make the hub"
                                        + " your current context or name it with --context.")
                                .formatted(server.address())));
        ManagerInfo notice = installation.notice();
        String id = idOf(server);
        return new HubInfo(
                id,
                notice.namespace(),
                notice.origin().isEmpty() ? id : notice.origin(),
                notice.agentUrl(),
                installation.caPem());
    }

    /** What tells clusters apart, whatever address leads to them. */
    static String idOf(ClusterClient cluster) {
        return Meta.of(cluster.get(ApiPath.of(ResourceType.NAMESPACE).named("kube-system")))
                .uid();
    }
}
