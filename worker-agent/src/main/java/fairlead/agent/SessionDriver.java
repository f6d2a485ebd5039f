package fairlead.agent;

import fairlead.agent.core.AgentSession;
import fairlead.agent.core.Call;
import fairlead.agent.core.Connectivity;
import fairlead.agent.core.Connectivity.WatchStatus;
import fairlead.agent.core.cluster.AccessReview;
import fairlead.agent.core.cluster.OwnerLimits;
import fairlead.agent.limits.Timeouts;
import fairlead.api.InvalidInputException;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.Message;
import fairlead.runtime.kube.KubeClient;
import fairlead.runtime.kube.OptionalWatches;
import fairlead.runtime.kube.Watch;
import fairlead.runtime.lease.LeaderFence;
import fairlead.runtime.lease.LeaseLock;
import fairlead.runtime.process.SteadyClock;
import fairlead.runtime.socket.Peer;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Clock;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does the I/O of an {@link AgentSession}: it checks the permissions, takes the Lease, starts the watches, and carries out
 * the session's decisions.
 */
final class SessionDriver {
    private static final Logger LOG = LoggerFactory.getLogger(SessionDriver.class);

    private enum Watched {
        NODES,
        PODS,
        NAMESPACES,
        OWNER_LIMITS,
        FAILED_PODS
    }

    private final Vertx vertx;
    private final Context context;
    private final KubeClient kube;
    private final String origin;
    private final LeaseLock lease;
    private final AgentSession session;
    private final CopyWatches copies;
    private final Map<Watched, Watch> watches = new EnumMap<>(Watched.class);
    private final Clock clock = new SteadyClock();
    private final long ticker;

    private Optional<Problem> missingPermissions = Optional.empty();
    private @Nullable Peer manager;
    private boolean decisionPending;
    private boolean ended;

    SessionDriver(
            Vertx vertx,
            KubeClient kube,
            JobKinds kinds,
            Duration leaseDuration,
            @Nullable LeaderFence hubLeader,
            Message.Welcome welcome) {
        this.vertx = vertx;
        this.context = vertx.getOrCreateContext();
        this.kube = kube;
        this.origin = welcome.origin();
        this.copies = new CopyWatches(new OptionalWatches(vertx, kube, this::observe), kinds, origin);
        // Each hub has its own Lease, since two hubs may share a worker and never touch each other's copies.
        ObjectKey key = new ObjectKey(Names.SYSTEM_NAMESPACE, Names.agentLease(origin));
        this.lease = new LeaseLock(
                vertx, kube, key, leaseDuration, stored -> session().epoch(), hubLeader);
        this.session = new AgentSession(welcome, kinds, lease.requestTimeout(), clock.instant());
        this.ticker = vertx.setPeriodic(Timeouts.TICK.toMillis(), id -> tick());
        checkPermissionsThenAcquire();
    }

    AgentSession session() {
        return session;
    }

    void attach(Peer peer, Message.Hello hello, Message.Welcome welcome) {
        manager = peer;
        session.attach(hello, welcome);
        decideSoon();
    }

    /** Returns whether a manager was attached. */
    boolean detach() {
        manager = null;
        return session.detach();
    }

    void obey(Message order) {
        if (order instanceof Message.Kinds described) {
            session.setKinds(copies.learn(described.custom()));
        } else {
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
        copies.start();
        Watch nodes = watch(Watched.NODES, Watch.Scope.all(ResourceType.NODE), this::observe);
        Watch pods = watch(Watched.PODS, Watch.Scope.unfinishedPods(), this::observe);
        watch(Watched.NAMESPACES, Watch.Scope.all(ResourceType.NAMESPACE), this::observe);
        watch(Watched.OWNER_LIMITS, Watch.Scope.all(OwnerLimits.TYPE).in(OwnerLimits.KEY.namespace()), this::observe);
        Future.all(nodes.listed(), pods.listed()).onSuccess(all -> tick());
    }

    private Watch watch(Watched watched, Watch.Scope scope, Consumer<Change> listener) {
        Watch watch = kube.watch(scope, change -> context.runOnContext(unused -> listener.accept(change)));
        watches.put(watched, watch);
        return watch;
    }

    private void observe(Change change) {
        try {
            session.observe(change);
        } catch (InvalidInputException unreadable) {
            LOG.warn("Ignoring a change to a {}: {}", change.type().kind(), Text.cause(unreadable));
        }
        decideSoon();
    }

    private void tick() {
        if (ended) {
            return;
        }
        session.tick(connectivity(), copies.support(), clock.instant());
        // A failed pod counts only if its copy is known, so this watch starts last. It only explains, so nothing waits
        // for it.
        if (session.isSynced() && !watches.containsKey(Watched.FAILED_PODS)) {
            watch(Watched.FAILED_PODS, Watch.Scope.failedPods().labelled(Names.ORIGIN_LABEL + "=" + origin), change -> {
                session.observeFailedPod(change);
                decideSoon();
            });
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
        for (AccessReview review : decisions.reviews()) {
            kube.send(review.request()).onSuccess(reply -> session.reviewed(review, reply, clock.instant()));
        }
        for (Message message : decisions.messages()) {
            if (message instanceof Message.Trouble trouble) {
                LOG.warn("{}", trouble.why().message());
            }
            if (manager != null) {
                manager.send(message);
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

    private Connectivity connectivity() {
        return new Connectivity(
                missingPermissions,
                lease.trouble(),
                status(Watched.NODES),
                status(Watched.PODS),
                status(Watched.NAMESPACES),
                status(Watched.OWNER_LIMITS),
                manager != null && manager.isCongested());
    }

    private WatchStatus status(Watched watched) {
        Watch watch = watches.get(watched);
        return watch == null
                ? WatchStatus.NOT_STARTED
                : new WatchStatus(watch.listed().succeeded(), watch.isOpen(), watch.trouble());
    }
}
