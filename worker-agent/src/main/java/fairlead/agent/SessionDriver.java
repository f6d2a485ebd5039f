package fairlead.agent;

import fairlead.agent.access.PodAccess;
import fairlead.agent.core.AgentSession;
import fairlead.agent.core.Call;
import fairlead.agent.core.Connectivity;
import fairlead.agent.core.Connectivity.WatchStatus;
import fairlead.agent.core.cluster.OwnerLimits;
import fairlead.agent.core.copy.Exchange;
import fairlead.agent.core.devices.WorkerDevices;
import fairlead.agent.core.review.Reviewer;
import fairlead.agent.limits.Timeouts;
import fairlead.agent.logs.LogServer;
import fairlead.api.Attempt;
import fairlead.api.InvalidInputException;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.devices.DeviceTypes;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.KindDescription;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kinds.pods.PodKind;
import fairlead.api.kinds.pods.PodNames;
import fairlead.api.kube.AccessReview;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.KindSupport;
import fairlead.api.protocol.Message;
import fairlead.runtime.kube.ApiPath;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.kube.OptionalWatches;
import fairlead.runtime.kube.OptionalWatches.State;
import fairlead.runtime.kube.Watch;
import fairlead.runtime.lease.LeaderFence;
import fairlead.runtime.lease.LeaseLock;
import fairlead.runtime.process.Program;
import fairlead.runtime.socket.Peer;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does the I/O of an {@link AgentSession}: it checks the permissions, takes the Lease, starts the watches, and carries out
 * the session's decisions.
 */
final class SessionDriver {
    private static final Logger LOG = LoggerFactory.getLogger(SessionDriver.class);

    private static final ApiPath NODES = ApiPath.of(ResourceType.NODE);
    private static final ApiPath PODS = Watch.UNFINISHED_PODS;
    private static final ApiPath NAMESPACES = ApiPath.of(ResourceType.NAMESPACE);
    private static final ApiPath LIMITS = ApiPath.of(ResourceType.CONFIG_MAP).in(OwnerLimits.KEY.namespace());

    private record Connection(Peer peer, LogServer logs, PodAccess pods) {}

    private final Vertx vertx;
    private final Context context;
    private final KubeClient kube;
    private final String origin;
    private final LeaseLock lease;
    private final AgentSession session;
    private final OptionalWatches copies;
    private final Map<ApiPath, Watch> watches = new HashMap<>();
    private final InstantSource clock = Program.steadyClock();
    private final long ticker;

    private Optional<Problem> missingPermissions = Optional.empty();
    private @Nullable Connection manager;
    private boolean decisionPending;
    private boolean ended;

    SessionDriver(
            Vertx vertx,
            KubeClient kube,
            Duration leaseDuration,
            @Nullable LeaderFence hubLeader,
            Message.Welcome welcome) {
        this.vertx = vertx;
        this.context = vertx.getOrCreateContext();
        this.kube = kube;
        this.origin = welcome.origin();
        this.copies = new OptionalWatches(
                vertx,
                kube,
                change -> observe(
                        change,
                        WorkerDevices.TYPES.contains(change.type()) ? session()::observe : session()::observeCopy));
        // Each hub has its own Lease, since two hubs may share a worker and never touch each other's copies.
        ObjectKey key = new ObjectKey(Names.SYSTEM_NAMESPACE, Names.agentLease(origin));
        this.lease = new LeaseLock(
                vertx, kube, key, leaseDuration, stored -> session().epoch(), hubLeader);
        this.session = new AgentSession(welcome, JobKinds.BUILT_IN, lease.requestTimeout(), clock.instant());
        this.ticker = vertx.setPeriodic(Timeouts.TICK.toMillis(), id -> tick());
        checkPermissionsThenAcquire();
    }

    AgentSession session() {
        return session;
    }

    void attach(Peer peer, Message.Hello hello, Message.Welcome welcome) {
        detach();
        manager = new Connection(
                peer,
                new LogServer(vertx, kube, peer, origin),
                new PodAccess(context, kube, peer, origin, session::allows, session::copyUid));
        session.attach(hello, welcome);
        decideSoon();
    }

    /** Returns whether a manager was attached. */
    boolean detach() {
        if (manager != null) {
            manager.logs().close();
            manager.pods().close();
        }
        manager = null;
        return session.detach();
    }

    void obey(Message order) {
        if (order instanceof Message.Kinds described) {
            learn(described.custom());
        } else if (manager != null && order instanceof Message.OfTunnel ofTunnel) {
            manager.pods().obey(ofTunnel);
        } else if (manager == null || !manager.logs().obey(order)) {
            session.obey(order);
            decideSoon();
        }
    }

    Future<Void> leaseLost() {
        return lease.lost();
    }

    Future<Void> end() {
        ended = true;
        detach();
        vertx.cancelTimer(ticker);
        watches.values().forEach(Watch::stop);
        copies.stop();
        return lease.release();
    }

    private void checkPermissionsThenAcquire() {
        Permissions.check(kube).onSuccess(missing -> {
            missingPermissions = missing;
            if (ended) {
                return;
            }
            if (missing.isPresent()) {
                vertx.setTimer(Timeouts.RECHECK_PERMISSIONS.toMillis(), id -> checkPermissionsThenAcquire());
            } else {
                lease.acquire().onSuccess(held -> startWatches());
            }
        });
    }

    private void startWatches() {
        watchCopies();
        watch(NAMESPACES, this::observe);
        watch(LIMITS, this::observe);
        watch(ApiPath.of(ResourceType.RESOURCE_QUOTA), this::observe);
        Future.all(
                        watch(NODES, this::observe).listed(),
                        watch(PODS, this::observe).listed())
                .onSuccess(all -> tick());
    }

    private void watchCopies() {
        Stream<ApiPath> ofKinds = session.kinds().all().stream()
                // The pods of other kinds have the origin too, and are not followed any further than their end.
                .map(kind -> ApiPath.of(kind.type())
                        .labelled(Names.ORIGIN_LABEL + "=" + origin
                                + (kind instanceof PodKind ? "," + PodNames.MIRRORED_LABEL : "")));
        // A worker may lack the API of devices just as it may lack a CRD, and one round of discovery serves both.
        copies.want(Stream.concat(ofKinds, WorkerDevices.TYPES.stream().map(ApiPath::of))
                .toList());
    }

    /** Takes the kinds that the hub's users have described. */
    private void learn(List<KindDescription> custom) {
        JobKinds kinds = JobKinds.BUILT_IN;
        for (KindDescription description : custom) {
            try {
                kinds = kinds.with(description);
            } catch (InvalidInputException unusable) {
                LOG.warn("Ignoring the hub's description of a kind: {}", Text.cause(unusable));
            }
        }
        session.setKinds(kinds);
        // No watch starts before the Lease is held.
        if (!watches.isEmpty()) {
            watchCopies();
        }
    }

    /** Starts the watch unless it runs already. */
    private Watch watch(ApiPath collection, Consumer<Change> listener) {
        return watches.computeIfAbsent(
                collection,
                first -> kube.watch(collection, change -> context.runOnContext(unused -> listener.accept(change))));
    }

    private void observe(Change change) {
        observe(change, session::observe);
    }

    private void observe(Change change, Consumer<Change> listener) {
        try {
            listener.accept(change);
        } catch (InvalidInputException unreadable) {
            LOG.warn("Ignoring a change to a {}: {}", change.type().kind(), Text.cause(unreadable));
        }
        decideSoon();
    }

    private void tick() {
        if (ended) {
            return;
        }
        session.devices().setSight(sightOfDevices());
        session.tick(connectivity(), kindSupport(), clock.instant());
        // A failed pod is ignored unless its copy is known, so this watch starts last. No report waits for it.
        if (session.isSynced()) {
            for (String labels : List.of(Names.ORIGIN_LABEL + "=" + origin, Attempt.KUEUE_WORKER_POD_LABEL)) {
                watch(Watch.FAILED_PODS.labelled(labels), change -> {
                    session.observeFailedPod(change);
                    decideSoon();
                });
            }
        }
        for (ResourceType type : session.followedTypes()) {
            watches.computeIfAbsent(
                    ApiPath.of(type).labelled(Names.ORIGIN_LABEL + "=" + origin),
                    ours -> kube.watchMetadata(
                            ours, change -> context.runOnContext(unused -> session.observeFollowed(change))));
        }
        decideSoon();
    }

    /** Runs behind the events that are already queued, so that a burst of them leaves as one message. */
    private void decideSoon() {
        if (!decisionPending) {
            decisionPending = true;
            context.runOnContext(unused -> {
                decisionPending = false;
                if (!ended) {
                    carryOut(session.decide(connectivity(), clock.instant()));
                }
            });
        }
    }

    private void carryOut(AgentSession.Decisions decisions) {
        decisions.calls().forEach(this::send);
        decisions.exchanges().forEach(this::send);
        for (AccessReview review : decisions.reviews()) {
            kube.send(review.request()).onSuccess(reply -> session.reviewed(review, reply, clock.instant()));
        }
        for (Reviewer.Query query : decisions.queries()) {
            kube.send(query.request()).onSuccess(reply -> {
                session.answered(query, reply);
                decideSoon();
            });
        }
        for (Message message : decisions.messages()) {
            if (message instanceof Message.Trouble trouble) {
                LOG.warn("{}", trouble.why().message());
            }
            if (manager != null) {
                manager.peer().send(message);
            }
        }
    }

    private void send(Call call) {
        lease.send(call.request()).onSuccess(reply -> {
            if (call.request().writes()) {
                String outcome = reply instanceof Reply.Ok ? "done" : reply.error();
                LOG.info("Attempt {}: {}: {}", call.attempt().id(), call.request(), outcome);
            }
            session.replied(call, reply, clock.instant());
            decideSoon();
        });
    }

    /** The worker's error is not logged, since it may quote a Secret. It reaches the hub after a check for that. */
    private void send(Exchange exchange) {
        lease.send(exchange.request()).onSuccess(reply -> {
            if (exchange.request().writes()) {
                LOG.info("{}: {}", exchange.request(), reply instanceof Reply.Ok ? "done" : "failed");
            }
            exchange.handler().replied(reply, clock.instant());
            decideSoon();
        });
    }

    private Connectivity connectivity() {
        return new Connectivity(
                missingPermissions,
                lease.trouble(),
                status(NODES),
                status(PODS),
                status(NAMESPACES),
                status(LIMITS),
                manager != null && manager.peer().isCongested());
    }

    private WatchStatus status(ApiPath collection) {
        Watch watch = watches.get(collection);
        return watch == null
                ? WatchStatus.NOT_STARTED
                : new WatchStatus(watch.listed().succeeded(), watch.isOpen(), watch.trouble(), watch.isListing());
    }

    private WorkerDevices.Sight sightOfDevices() {
        List<State> states = WorkerDevices.TYPES.stream().map(copies::state).toList();
        for (State state : states) {
            if (state instanceof State.Faulty faulty) {
                return new WorkerDevices.Sight.Broken(faulty.why());
            }
        }
        if (states.contains(new State.Pending())) {
            return new WorkerDevices.Sight.Listing();
        }
        return Stream.of(DeviceTypes.SLICE, DeviceTypes.CLASS, DeviceTypes.CLAIM)
                        .allMatch(copies::hasListed)
                ? new WorkerDevices.Sight.Clear()
                : new WorkerDevices.Sight.NotServed();
    }

    private KindSupport kindSupport() {
        List<String> served = new ArrayList<>();
        List<String> absent = new ArrayList<>();
        Map<String, String> faults = new HashMap<>();
        for (JobKind kind : session.kinds().all()) {
            State state = copies.state(kind.type());
            if (state instanceof State.Live) {
                served.add(kind.name());
            } else if (state instanceof State.Absent) {
                absent.add(kind.name());
            } else if (state instanceof State.Faulty faulty) {
                faults.put(kind.name(), faulty.why());
            }
        }
        return new KindSupport(served, absent, faults);
    }
}
