package fairlead.sandbox.fleet;

import fairlead.sandbox.cluster.Credentials;
import fairlead.sandbox.host.Ports;
import fairlead.sandbox.host.Proxy;
import fairlead.sandbox.host.SandboxException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Fairlead's links in one sandbox. They are direct, or else each goes through a {@link Proxy} of its own. */
public final class Network {
    private final boolean proxied;
    private final Map<String, Proxy> links = new ConcurrentHashMap<>();

    Network(boolean proxied) {
        this.proxied = proxied;
    }

    /** The link from the hub's API server to the managers, in the order of {@link Sandbox#managers}. */
    public Proxy webhooks() {
        return link("webhooks");
    }

    /** The link from the agents to the managers. */
    public Proxy ingress() {
        return link("ingress");
    }

    /** The link from a manager or an agent to the API server of its own cluster. */
    public Proxy toApiServer(FairleadProcess from) {
        return link(from.name());
    }

    /** The link from the managers to a worker's API server. */
    public Proxy kubeconfigOf(String worker) {
        return link(worker);
    }

    /** Returns the host:port at which these ports are reached. */
    String route(String name, List<Integer> ports) {
        if (!proxied) {
            return Ports.LOOPBACK + ":" + ports.get(0);
        }
        Proxy proxy = new Proxy(ports);
        Optional.ofNullable(links.put(name, proxy)).ifPresent(Proxy::close);
        return Ports.LOOPBACK + ":" + proxy.port();
    }

    Credentials route(String name, Credentials direct) {
        String address = route(name, List.of(URI.create(direct.server()).getPort()));
        return new Credentials(direct.cluster(), "https://" + address, direct.caPem(), direct.token());
    }

    void close() {
        links.values().forEach(Proxy::close);
    }

    private Proxy link(String name) {
        return Optional.ofNullable(links.get(name))
                .orElseThrow(() -> new SandboxException(
                        "No proxy stands on the link %s. Start a replicated sandbox.".formatted(name)));
    }
}
