package fairlead.manager.fleet;

import fairlead.api.Problem;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.TokenHashes;
import fairlead.api.worker.WorkerClusterStatus.Link;
import fairlead.manager.core.Event;
import fairlead.manager.core.workers.Probe;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.login.ClusterSource;
import fairlead.manager.login.KubeconfigSource;
import fairlead.manager.login.SourceResolver;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.Resolved;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.socket.SocketPeer;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.ServerWebSocket;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Keeps a link to every registered worker. Use from one Vert.x context. */
public final class Fleet {
    /**
     * What every link needs.
     *
     * @param leaseDuration for the in-process agent's Lease on its worker
     */
    public record Dependencies(
            Vertx vertx,
            KubeClient hub,
            Consumer<Event> core,
            SessionRouter sessions,
            Enrolment enrolment,
            SourceResolver.Settings sources,
            Duration leaseDuration) {}

    record Refusal(int status, String why) {}

    /** The resources that {@link #observe} needs. */
    public static final Set<ResourceType> TYPES =
            Set.of(HubTypes.MULTIKUEUE_CLUSTER, HubTypes.WORKER_CLUSTER, ResourceType.SECRET);

    private static final Problem REVOKED = new Problem("TokenRevoked", "the cluster's token was changed or removed");

    private final Dependencies dependencies;
    private final ObjectCache objects = new ObjectCache();
    private final Map<String, Resolved<KubeconfigSource>> sources = new HashMap<>();
    private final Map<String, KubeconfigLink> links = new HashMap<>();
    private final AgentConnections connections = new AgentConnections();

    /** Present while the fleet runs. */
    private @Nullable SourceResolver resolver;

    public Fleet(Dependencies dependencies) {
        this.dependencies = dependencies;
    }

    public void observe(Change change) {
        String name = change.key().name();
        boolean isWorker = change.type().equals(HubTypes.WORKER_CLUSTER);
        objects.apply(change);
        if (isWorker && connections.anyRevoked(name, accepted(name))) {
            dependencies.sessions().dismissAgents(name, REVOKED);
        }
        if (change.type().equals(ResourceType.SECRET)) {
            reconcileAll(new ClusterSource.Secret(change.key())::equals);
        } else {
            reconcile(name);
        }
    }

    /** Connects through every kubeconfig observed so far, and follows their changes from now on. */
    public void start() {
        SourceResolver started = new SourceResolver(dependencies.vertx(), dependencies.hub(), dependencies.sources());
        resolver = started;
        reconcileAll(source -> true);
        poll(started);
    }

    /** Stops the in-process agents, which releases their workers' Leases. */
    public Future<?> stop() {
        Optional.ofNullable(resolver).ifPresent(SourceResolver::stop);
        resolver = null;
        List<Future<Void>> closing =
                links.values().stream().map(KubeconfigLink::close).toList();
        links.clear();
        sources.clear();
        return Future.join(closing);
    }

    /** Why a caller with this token may not connect for this cluster. The core hears of a wrong token. */
    Optional<Refusal> refusal(String cluster, String token) {
        if (accepted(cluster).accepts(token)) {
            return connections.whyFull(cluster).map(why -> new Refusal(429, why));
        }
        if (!token.isEmpty() && workerCluster(cluster).isPresent()) {
            dependencies.core().accept(new Event.TurnedAway(cluster));
        }
        return Optional.of(new Refusal(401, "The token is not that of this cluster."));
    }

    /** Checks the caller again, since the token may have been revoked or the limit reached during the upgrade. */
    void dialledIn(String cluster, String token, ServerWebSocket socket) {
        if (refusal(cluster, token).isPresent()) {
            socket.close();
            return;
        }
        connections.add(cluster, token, socket::isClosed);
        dependencies.sessions().accept(cluster, Link.AGENT, new SocketPeer(dependencies.vertx(), socket), () -> {});
    }

    private TokenHashes accepted(String cluster) {
        return workerCluster(cluster)
                .map(object -> TokenHashes.of(Meta.of(object).annotations()))
                .orElse(TokenHashes.NONE);
    }

    /** No event tells of a changed file, or of how the watch of ClusterProfiles is doing. */
    private void poll(SourceResolver started) {
        if (!started.equals(resolver)) {
            return;
        }
        Set<String> files = objects.list(HubTypes.MULTIKUEUE_CLUSTER).stream()
                .map(this::sourceOf)
                .flatMap(source ->
                        source instanceof ClusterSource.File file ? Stream.of(file.location()) : Stream.empty())
                .collect(Collectors.toSet());
        started.readFiles(files).onComplete(read -> {
            dependencies.vertx().setTimer(Timeouts.SOURCE_POLL.toMillis(), id -> poll(started));
            reconcileAll(source -> !(source instanceof ClusterSource.Secret));
        });
    }

    private void reconcileAll(Predicate<ClusterSource> affected) {
        if (resolver != null) {
            objects.list(HubTypes.MULTIKUEUE_CLUSTER).stream()
                    .filter(stored -> affected.test(sourceOf(stored)))
                    .forEach(stored -> reconcile(ObjectKey.of(stored).name()));
        }
    }

    private void reconcile(String cluster) {
        SourceResolver running = resolver;
        if (running == null) {
            return;
        }
        Resolved<KubeconfigSource> wanted = objects.get(HubTypes.MULTIKUEUE_CLUSTER, cluster)
                .filter(stored -> workerCluster(cluster).isPresent())
                .flatMap(stored -> running.resolve(sourceOf(stored), objects))
                .orElse(null);
        if (Objects.equals(wanted, wanted == null ? sources.remove(cluster) : sources.put(cluster, wanted))) {
            return;
        }
        KubeconfigLink open = links.get(cluster);
        if (open != null && wanted instanceof Resolved.Found<KubeconfigSource> found && open.follow(found.value())) {
            return;
        }
        Optional.ofNullable(links.remove(cluster)).ifPresent(KubeconfigLink::close);
        if (wanted instanceof Resolved.Broken<KubeconfigSource> broken) {
            String text = "MultiKueueCluster %s cannot connect: %s"
                    .formatted(cluster, broken.problem().message());
            Problem why = new Problem(broken.problem().reason(), text);
            dependencies.core().accept(new Event.Probed(cluster, Probe.KUBECONFIG, false, why));
        } else if (wanted instanceof Resolved.Found<KubeconfigSource> found) {
            KubeconfigLink link = new KubeconfigLink(
                    dependencies, cluster, found.value(), () -> workerCluster(cluster), () -> reconnect(cluster));
            links.put(cluster, link);
            link.open();
        }
    }

    private void reconnect(String cluster) {
        sources.remove(cluster);
        reconcile(cluster);
    }

    private ClusterSource sourceOf(ObjectNode multiKueueCluster) {
        return ClusterSource.of(multiKueueCluster, dependencies.sources().namespace());
    }

    private Optional<ObjectNode> workerCluster(String name) {
        return objects.get(HubTypes.WORKER_CLUSTER, name);
    }
}
