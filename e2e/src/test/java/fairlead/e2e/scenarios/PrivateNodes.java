package fairlead.e2e.scenarios;

import static fairlead.e2e.scenarios.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import fairlead.api.Json;
import fairlead.e2e.cluster.Autoscaler;
import fairlead.e2e.cluster.SimulatedNode;
import fairlead.e2e.sandbox.Sandbox;
import fairlead.e2e.sandbox.SandboxWorker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Nodes of one tenant's own. Their taint keeps every other test's pods off, and their label keeps this tenant's pods on
 * them, so a test knows all the room that its jobs have while others use the fleet.
 */
final class PrivateNodes {
    /** The key of both the label and the taint. The value is the tenant's name. */
    static final String OWNER = "sandbox.fairlead.dev/tenant";

    private static final AtomicInteger COUNT = new AtomicInteger();

    private record Place(String worker, String node) {}

    private final Sandbox sandbox;
    private final Tenant tenant;
    private final List<Autoscaler> pools = new ArrayList<>();

    /** Each node has a resource that no other has, by which the WorkerCluster shows that the manager knows it. */
    private final Map<Place, String> markers = new HashMap<>();

    PrivateNodes(Sandbox sandbox, Tenant tenant) {
        this.sandbox = sandbox;
        this.tenant = tenant;
    }

    /** Opens the tenant's queue with a flavor of just these nodes. */
    void openQueue(int cpuQuota, String... workers) {
        Stream.of(workers).map(sandbox::worker).forEach(tenant::createNamespace);
        tenant.createQueue(cpuQuota, flavorSpec(Map.of()), workers);
    }

    /** The spec of a ResourceFlavor, for those of the nodes that have these labels. */
    String flavorSpec(Map<String, String> labels) {
        Map<String, String> all = new HashMap<>(labels);
        all.put(OWNER, tenant.name);
        return "{nodeLabels: %s, tolerations: [{key: %s, value: %s, effect: NoSchedule}]}"
                .formatted(Json.tree(all), OWNER, tenant.name);
    }

    /** What a node is called on its worker. */
    String name(String node) {
        return tenant.name + "-" + node;
    }

    /** Returns once the manager knows them all. That takes up to five seconds, so add a worker's nodes together. */
    void add(String worker, SimulatedNode... nodes) {
        List<String> added = new ArrayList<>();
        for (SimulatedNode node : nodes) {
            String marker = "sandbox.fairlead.dev/node-" + COUNT.incrementAndGet();
            sandbox.worker(worker).kubelet().addNode(owned(node).resource(marker, "1"));
            markers.put(new Place(worker, node.name()), marker);
            added.add(marker);
        }
        eventually(() -> assertThat(resourcesOf(worker)).containsAll(added));
    }

    /** Deletes the node's pods too, and returns once the manager knows that it has gone. */
    void remove(String worker, String node) {
        sandbox.worker(worker).kubelet().removeNode(name(node));
        String marker = markers.remove(new Place(worker, node));
        eventually(() -> assertThat(resourcesOf(worker)).isNotEmpty().doesNotContain(marker));
    }

    /** Starts a pool of such nodes, empty at first. */
    Autoscaler autoscale(String worker, SimulatedNode shape, int maximum) {
        SandboxWorker cluster = sandbox.worker(worker);
        Autoscaler pool = Autoscaler.start(cluster, cluster.kubelet(), owned(shape), maximum);
        pools.add(pool);
        return pool;
    }

    void close() {
        pools.forEach(Autoscaler::close);
        markers.keySet()
                .forEach(place -> sandbox.worker(place.worker()).kubelet().removeNode(name(place.node())));
    }

    private SimulatedNode owned(SimulatedNode node) {
        return node.renamed(name(node.name())).label(OWNER, tenant.name).taint(OWNER, tenant.name, "NoSchedule");
    }

    private Set<String> resourcesOf(String worker) {
        return Json.strings(Tenant.read(sandbox.hub(), "/apis/fairlead.dev/v1alpha1/workerclusters/" + worker)
                        .at("/status/capacity"))
                .keySet();
    }
}
