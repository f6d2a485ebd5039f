package fairlead.cli.fleet;

import fairlead.api.ManagerNotice;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ResourceType;
import fairlead.cli.ApiPath;
import fairlead.cli.ApiServer;
import fairlead.cli.Failure;
import fairlead.cli.Installation;

/**
 * The hub, as a worker is tied to it.
 *
 * @param namespace the manager's
 * @param origin what marks a worker's objects as this hub's
 * @param agentUrl empty if the manager is too old to say
 */
record Hub(String clusterId, String namespace, String origin, String agentUrl, String caPem) {
    static Hub read(ApiServer server) {
        Installation installation = Installation.on(server)
                .orElseThrow(
                        () -> new Failure(("no manager has run on the cluster at %s. Install one there, or make the hub"
                                        + " your current context or name it with --context.")
                                .formatted(server.address())));
        ManagerNotice notice = installation.notice();
        String id = idOf(server);
        return new Hub(
                id,
                notice.namespace(),
                notice.origin().isEmpty() ? id : notice.origin(),
                notice.agentUrl(),
                installation.caPem());
    }

    /** What tells clusters apart, whatever address leads to them. */
    static String idOf(ApiServer cluster) {
        return Meta.of(cluster.get(ApiPath.of(ResourceType.NAMESPACE).named("kube-system")))
                .uid();
    }
}
