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
import fairlead.api.review.Review;
import fairlead.runtime.socket.Peer;
import fairlead.runtime.socket.SocketPeer;
import io.vertx.core.Vertx;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketConnectOptions;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * An agent without a worker, on a real WebSocket. Foreign pods fill its nodes, and one such pod comes or goes every
 * second from {@link #startChurn} on. An assigned job binds and succeeds at once, unless {@link #keepJobsRunning} says otherwise. Use from one Vert.x context.
 */
final class SimulatedAgent {
    /** As often as a real agent dials while a standby answers it. */
    private static final Duration REDIAL = Duration.ofMillis(400);

    private static final Duration CHURN = Duration.ofSeconds(1);
    private static final Resources SMALL_POD = Resources.parse(Map.of("memory", "512Mi", "pods", "1"));

    /** Receives the events that the benchmark counts. */
    interface Observer {
        void assigned();

        /** The hub has stored the job's result, and wants its copy gone. */
        void released();

        /** The hub has stopped a job that was still running. */
        void evicted();

        void failed(RuntimeException why);
    }

    private final Vertx vertx;
    private final WebSocketClient client;
    private final List<URI> managers;
    private final SimulatedCluster cluster;
    private final String token;
    private final Observer observer;
    private final Random random;
    private final Map<Attempt, AttemptReport> copies = new LinkedHashMap<>();
    private final Set<String> vacated = new LinkedHashSet<>();
    private boolean jobsKeepRunning;
    private Map<String, Resources> churningPod = Map.of();
    private @Nullable Peer session;

    SimulatedAgent(
            Vertx vertx,
            WebSocketClient client,
            List<URI> managers,
            SimulatedCluster cluster,
            String token,
            Observer observer) {
        this.vertx = vertx;
        this.client = client;
        this.managers = managers;
        this.cluster = cluster;
        this.token = token;
        this.observer = observer;
        this.random = new Random(cluster.name().hashCode());
        cluster.take(fill(cluster.nodes()));
    }

    void start() {
        dial(0);
    }

    void startChurn() {
        vertx.setPeriodic(1 + random.nextInt((int) CHURN.toMillis()), CHURN.toMillis(), timer -> churn());
    }

    /** Removes the pods that Fairlead did not create from one rack. */
    void vacate(int rack) {
        List<NodeInfo> nodes = cluster.nodes();
        Map<String, Resources> freed = fill(nodes.subList(
                Math.min(nodes.size(), rack * SimulatedCluster.RACK_SIZE),
                Math.min(nodes.size(), (rack + 1) * SimulatedCluster.RACK_SIZE)));
        vacated.addAll(freed.keySet());
        cluster.release(freed);
        report(freed.keySet(), List.of());
    }

    /** Whether the jobs that arrive from now on run until the hub evicts them. */
    void keepJobsRunning(boolean keep) {
        jobsKeepRunning = keep;
    }

    /** Tries each manager in turn, in place of the Service that would stand before them. */
    private void dial(int manager) {
        if (manager == managers.size()) {
            redial();
            return;
        }
        URI url = managers.get(manager);
        client.connect(new WebSocketConnectOptions()
                        .setHost(url.getHost())
                        .setPort(url.getPort())
                        .setURI(Wire.PATH + cluster.name())
                        .addHeader("Authorization", "Bearer " + token))
                .onFailure(refused -> dial(manager + 1))
                .onSuccess(socket -> {
                    Peer peer = new SocketPeer(vertx, socket);
                    peer.listen(message -> onMessage(peer, message), why -> redial());
                    peer.send(new Message.Hello(
                            Message.VERSION, "simulated", cluster.name() + "-id", "simulated", "simulated"));
                });
    }

    private void redial() {
        session = null;
        vertx.setTimer(REDIAL.toMillis(), timer -> dial(0));
    }

    private void onMessage(Peer peer, Message message) {
        try {
            if (message instanceof Message.Welcome) {
                peer.send(new Message.Inventory(
                        KindSupport.serving(List.of(JobMix.KIND.name())),
                        cluster.nodes(),
                        List.copyOf(copies.values()),
                        List.of(),
                        true));
                session = peer;
            } else if (message instanceof Message.OpenReview review) {
                peer.send(new Message.Reviewed(review.id(), Review.AS_WRITTEN));
            } else if (message instanceof Message.Assign assign && !copies.containsKey(assign.attempt())) {
                if (jobsKeepRunning) {
                    runUntilEvicted(assign.attempt(), assign.job());
                } else {
                    runToEnd(assign.attempt(), assign.job());
                }
            } else if (message instanceof Message.Remove remove) {
                remove(remove.attempt(), remove.namespace());
            }
        } catch (RuntimeException e) {
            observer.failed(e);
        }
    }

    private void remove(Attempt attempt, String namespace) {
        AttemptReport copy = copies.remove(attempt);
        Map<String, Resources> freed = copy == null ? Map.of() : copy.bound();
        cluster.release(freed);
        report(
                freed.keySet(),
                List.of(AttemptReport.of(attempt, new ObjectKey(namespace, ""), AttemptReport.Phase.GONE, "")));
        if (copy != null && copy.phase() == AttemptReport.Phase.ENDED) {
            observer.released();
        } else if (copy != null) {
            observer.evicted();
        }
    }

    /** Pods that do not fit stay pending, as they would under kube-scheduler. */
    private void runUntilEvicted(Attempt attempt, ObjectNode job) {
        PodSet pods = JobMix.podsOf(job);
        Map<String, Resources> bound =
                cluster.tryBind(pods, preferredNodes(job)).orElse(Map.of());
        Map<String, Integer> unbound = bound.isEmpty() ? Map.of(pods.name(), pods.count()) : Map.of();
        AttemptReport running = new AttemptReport(
                attempt,
                ObjectKey.of(job),
                AttemptReport.Phase.RUNNING,
                Json.object(),
                unbound,
                bound,
                false,
                false,
                "",
                null);
        copies.put(attempt, running);
        report(bound.keySet(), List.of(running));
        observer.assigned();
    }

    /** The nodes that the manager planned the job on, from the copy's node affinity. */
    private static List<String> preferredNodes(ObjectNode job) {
        return job.at("/spec/template/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution")
                .valueStream()
                .flatMap(
                        term -> term.at("/preference/matchExpressions/0/values").valueStream())
                .map(Json::text)
                .toList();
    }

    private void runToEnd(Attempt attempt, ObjectNode job) {
        PodSet pods = JobMix.podsOf(job);
        Map<String, Resources> bound = cluster.bind(pods, vacated);
        ObjectKey key = ObjectKey.of(job);
        report(
                bound.keySet(),
                List.of(new AttemptReport(
                        attempt,
                        key,
                        AttemptReport.Phase.RUNNING,
                        Json.object(),
                        Map.of(),
                        bound,
                        false,
                        false,
                        "",
                        null)));
        observer.assigned();

        cluster.release(bound);
        AttemptReport ended = new AttemptReport(
                attempt,
                key,
                AttemptReport.Phase.ENDED,
                success(pods.count()),
                Map.of(),
                Map.of(),
                false,
                false,
                "",
                null);
        copies.put(attempt, ended);
        report(bound.keySet(), List.of(ended));
    }

    private void churn() {
        List<NodeInfo> nodes = cluster.nodes();
        String node = nodes.get(random.nextInt(nodes.size())).name();
        Map<String, Resources> gone = churningPod;
        cluster.release(gone);
        churningPod = vacated.contains(node) ? Map.of() : Map.of(node, SMALL_POD);
        cluster.take(churningPod);
        report(
                Stream.concat(gone.keySet().stream(), churningPod.keySet().stream())
                        .collect(Collectors.toSet()),
                List.of());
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
