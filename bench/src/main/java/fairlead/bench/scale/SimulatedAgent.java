package fairlead.bench.scale;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.ObjectKey;
import fairlead.api.nodes.NodeInfo;
import fairlead.api.nodes.PodSet;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.KindSupport;
import fairlead.api.protocol.Message;
import fairlead.api.protocol.Wire;
import fairlead.api.resources.Resources;
import fairlead.runtime.socket.Peer;
import fairlead.runtime.socket.SocketPeer;
import io.vertx.core.Vertx;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketConnectOptions;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * An agent without a worker, on a real WebSocket. Other people's pods fill its nodes, and one of them comes or goes every
 * second. A job that it is sent binds, and succeeds at once. Use from one Vert.x context.
 */
final class SimulatedAgent {
    private static final Duration REDIAL = Duration.ofSeconds(1);
    private static final Duration CHURN = Duration.ofSeconds(1);
    private static final Resources SMALL_POD = Resources.parse(Map.of("memory", "512Mi", "pods", "1"));

    /** Receives the events that the benchmark counts. */
    interface Observer {
        void assigned();

        /** The hub has stored the job's result, and wants its copy gone. */
        void released();

        void failed(RuntimeException why);
    }

    private final Vertx vertx;
    private final WebSocketClient client;
    private final URI url;
    private final SimulatedCluster cluster;
    private final String token;
    private final Observer observer;
    private final Random random;
    private final Map<Attempt, AttemptReport> copies = new LinkedHashMap<>();
    private Map<String, Resources> vacated = Map.of();
    private Map<String, Resources> passing = Map.of();
    private volatile @Nullable Peer session;

    SimulatedAgent(
            Vertx vertx, WebSocketClient client, URI url, SimulatedCluster cluster, String token, Observer observer) {
        this.vertx = vertx;
        this.client = client;
        this.url = url;
        this.cluster = cluster;
        this.token = token;
        this.observer = observer;
        this.random = new Random(cluster.name().hashCode());
        cluster.take(fill(cluster.nodes()));
    }

    void start() {
        vertx.setPeriodic(1 + random.nextInt((int) CHURN.toMillis()), CHURN.toMillis(), timer -> churn());
        dial();
    }

    /** Safe from any thread. */
    boolean isConnected() {
        return session != null;
    }

    /** Removes the pods that Fairlead did not create from one rack. */
    void vacate(int rack) {
        List<NodeInfo> nodes = cluster.nodes();
        vacated = fill(nodes.subList(
                Math.min(nodes.size(), rack * SimulatedCluster.RACK_SIZE),
                Math.min(nodes.size(), (rack + 1) * SimulatedCluster.RACK_SIZE)));
        cluster.release(vacated);
        report(vacated.keySet(), List.of());
    }

    private void dial() {
        client.connect(new WebSocketConnectOptions()
                        .setHost(url.getHost())
                        .setPort(url.getPort())
                        .setURI(Wire.PATH + cluster.name())
                        .addHeader("Authorization", "Bearer " + token))
                .onFailure(refused -> redial())
                .onSuccess(socket -> {
                    Peer peer = new SocketPeer(vertx, socket);
                    peer.listen(message -> heard(peer, message), why -> redial());
                    peer.send(new Message.Hello(
                            Message.VERSION, "simulated", cluster.name() + "-id", "simulated", "simulated"));
                });
    }

    private void redial() {
        session = null;
        vertx.setTimer(REDIAL.toMillis(), timer -> dial());
    }

    private void heard(Peer peer, Message message) {
        try {
            if (message instanceof Message.Welcome) {
                peer.send(new Message.Inventory(
                        KindSupport.serving(List.of(JobMix.KIND.name())),
                        cluster.nodes(),
                        List.copyOf(copies.values()),
                        List.of()));
                session = peer;
            } else if (message instanceof Message.Assign assign && !copies.containsKey(assign.attempt())) {
                run(assign.attempt(), assign.job());
            } else if (message instanceof Message.Remove remove) {
                if (copies.remove(remove.attempt()) != null) {
                    observer.released();
                }
                report(
                        Set.of(),
                        List.of(AttemptReport.of(
                                remove.attempt(),
                                new ObjectKey(remove.namespace(), ""),
                                AttemptReport.Phase.GONE,
                                "")));
            }
        } catch (RuntimeException e) {
            observer.failed(e);
        }
    }

    private void run(Attempt attempt, ObjectNode job) {
        PodSet pods = JobMix.podsOf(job);
        Map<String, Resources> bound = cluster.bind(pods, vacated.keySet());
        ObjectKey key = ObjectKey.of(job);
        report(
                bound.keySet(),
                List.of(new AttemptReport(
                        attempt, key, AttemptReport.Phase.RUNNING, Json.object(), Map.of(), bound, false, false, "")));
        observer.assigned();

        cluster.release(bound);
        AttemptReport ended = new AttemptReport(
                attempt, key, AttemptReport.Phase.ENDED, success(pods.count()), Map.of(), Map.of(), false, false, "");
        copies.put(attempt, ended);
        report(bound.keySet(), List.of(ended));
    }

    private void churn() {
        List<NodeInfo> nodes = cluster.nodes();
        String node = nodes.get(random.nextInt(nodes.size())).name();
        Map<String, Resources> gone = passing;
        cluster.release(gone);
        passing = vacated.containsKey(node) ? Map.of() : Map.of(node, SMALL_POD);
        cluster.take(passing);
        report(Stream.concat(gone.keySet().stream(), passing.keySet().stream()).collect(Collectors.toSet()), List.of());
    }

    private void report(Set<String> nodes, List<AttemptReport> attempts) {
        Peer peer = session;
        if (peer != null) {
            peer.send(new Message.Delta(cluster.nodes(nodes), List.of(), attempts));
        }
    }

    /** For each node, the requests of pods that would leave it no CPU or GPU. */
    private static Map<String, Resources> fill(List<NodeInfo> nodes) {
        Map<String, Resources> byNode = new LinkedHashMap<>();
        nodes.forEach(node -> byNode.put(node.name(), node.allocatable().only(List.of("cpu", NodeType.GPU))));
        return byNode;
    }

    private static ObjectNode success(int pods) {
        String now = Conditions.timestamp(Instant.now());
        ObjectNode status =
                Json.object().put("startTime", now).put("completionTime", now).put("succeeded", pods);
        for (String type : List.of("SuccessCriteriaMet", "Complete")) {
            status.withArrayProperty("conditions")
                    .addObject()
                    .put("type", type)
                    .put("status", "True")
                    .put("lastTransitionTime", now);
        }
        return status;
    }
}
