package fairlead.cli.command.membership;

import fairlead.api.ManagerInfo;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ResourceType;
import fairlead.cli.client.ClusterClient;
import fairlead.cli.client.CommandException;
import fairlead.cli.client.Installation;
import fairlead.runtime.kube.ApiPath;

/**
 * What join and leave need to know about the hub.
 *
 * @param namespace the manager's
 * @param origin what marks a worker's objects as this hub's
 * @param agentUrl empty if no leader has published it
 */
record HubInfo(String namespace, String origin, String agentUrl, String caPem) {
    static HubInfo read(ClusterClient server) {
        Installation installation = Installation.on(server)
                .orElseThrow(() -> new CommandException(
                        ("no manager has run on the cluster at %s. Install one there, or make the hub"
                                        + " your current context or name it with --context.")
                                .formatted(server.address())));
        ManagerInfo manager = installation.manager();
        String origin = manager.origin().isEmpty() ? idOf(server) : manager.origin();
        return new HubInfo(manager.namespace(), origin, manager.agentUrl(), installation.caPem());
    }

    /** The UID of kube-system identifies a cluster, whatever address leads to it. */
    static String idOf(ClusterClient cluster) {
        return Meta.of(cluster.get(ApiPath.of(ResourceType.NAMESPACE).named("kube-system")))
                .uid();
    }
}
