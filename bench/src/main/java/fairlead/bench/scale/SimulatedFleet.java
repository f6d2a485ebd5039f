package fairlead.bench.scale;

import fairlead.api.Names;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.api.kube.Secrets;
import fairlead.api.protocol.TokenHashes;
import fairlead.api.protocol.Wire;
import fairlead.sandbox.fleet.FairleadProcess;
import fairlead.sandbox.fleet.Sandbox;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.net.PemTrustOptions;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import tools.jackson.databind.node.ObjectNode;

/** The simulated agents of one trial, and the counts of what they were told. */
final class SimulatedFleet implements SimulatedAgent.Observer {
    final List<SimulatedAgent> agents = new ArrayList<>();
    final AtomicInteger assigned = new AtomicInteger();
    final AtomicInteger released = new AtomicInteger();
    final AtomicInteger evicted = new AtomicInteger();
    private final List<SimulatedCluster> clusters;
    private final Runnable onReleased;
    private final Consumer<RuntimeException> onFailure;

    SimulatedFleet(List<SimulatedCluster> clusters, Runnable onReleased, Consumer<RuntimeException> onFailure) {
        this.clusters = clusters;
        this.onReleased = onReleased;
        this.onFailure = onFailure;
    }

    /** Creates the clusters and their queues on the hub, and makes an agent for each cluster, which is not started yet. */
    void register(Vertx vertx, List<FairleadProcess> managers, Function<Request, ObjectNode> hub) {
        String secret = UUID.randomUUID().toString();
        for (Change.Stored object : Tenants.of(clusters, false)) {
            if (object.type().equals(HubTypes.WORKER_CLUSTER)) {
                object.object()
                        .withObject("/metadata/annotations")
                        .put(Names.TOKEN_HASH_ANNOTATION, TokenHashes.hash(secret + object.key()));
            }
            var unused = hub.apply(Request.create(object.type(), object.object()));
        }
        String authority = Secrets.text(
                hub.apply(Request.get(ResourceType.SECRET, new ObjectKey(Sandbox.NAMESPACE, "fairlead-ca"))),
                "tls.crt");
        WebSocketClient client = vertx.createWebSocketClient(new WebSocketClientOptions()
                .setSsl(true)
                .setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(authority)))
                .setMaxConnections(2 * clusters.size())
                .setMaxMessageSize(Wire.MAX_MESSAGE_BYTES));
        List<URI> urls = managers.stream()
                .map(manager -> URI.create("wss://" + manager.flag("--agent-listen")))
                .toList();
        clusters.forEach(
                cluster -> agents.add(new SimulatedAgent(vertx, client, urls, cluster, secret + cluster.name(), this)));
    }

    @Override
    public void assigned() {
        assigned.incrementAndGet();
    }

    @Override
    public void released() {
        released.incrementAndGet();
        onReleased.run();
    }

    @Override
    public void evicted() {
        evicted.incrementAndGet();
    }

    @Override
    public void failed(RuntimeException why) {
        onFailure.accept(why);
    }
}
