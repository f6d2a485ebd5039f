package fairlead.agent;

import fairlead.agent.core.AgentCore;
import fairlead.agent.core.Call;
import fairlead.agent.core.cluster.OwnerLimits;
import fairlead.api.InvalidInputException;
import fairlead.api.Names;
import fairlead.api.Problem;
import fairlead.api.Text;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Change;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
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
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One unbroken hold on a worker: take the Lease, list the cluster afresh, then act. The lists start only after
 * the Lease is held, so they show everything that any predecessor did.
 */
final class SessionDriver {
    private static final Logger LOG = LoggerFactory.getLogger(SessionDriver.class);
    private static final Duration TICK = Duration.ofMillis(250);
    private static final Duration RECHECK_PERMISSIONS = Duration.ofSeconds(5);
    /** Watches are reopened every few minutes, and a start takes a moment; neither is trouble. */
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final Vertx vertx;
    private final Context context;
    private final KubeClient kube;
    private final CopyWatches copies;
    private final PatchRights rights;
    private final String origin;
    private final LeaseLock lease;
    private final AgentCore core;
    private final List<Watch> watches = new ArrayList<>();
    private final Clock clock = new SteadyClock();
    private final long ticker;

    private long epoch;
    private @Nullable Peer manager;
    private @Nullable Problem forbidden;
    private @Nullable SideWatch namespaces;
    private @Nullable SideWatch limits;
    private @Nullable Watch failedPods;
    private boolean listed;
    /** Whether nodes, pods and every kind have had their first list. A kind added later holds nothing up. */
    private boolean settled;

    private Instant lastSound = clock.instant();
    /** What the manager of this session has been told: an inventory, or else perhaps a trouble. */
    private boolean vouched;

    private @Nullable Problem confessed;
    private boolean flushPending;
    private boolean ended;

    SessionDriver(
            Vertx vertx,
            KubeClient kube,
            JobKinds kinds,
            Duration leaseDuration,
            @Nullable LeaderFence under,
            Message.Welcome welcome) {
        this.vertx = vertx;
        this.context = vertx.getOrCreateContext();
        this.kube = kube;
        this.rights = new PatchRights(kube);
        this.origin = welcome.origin();
        this.epoch = welcome.epoch();
        this.copies = new CopyWatches(new OptionalWatches(vertx, kube, this::observe), kinds, origin);
        // One Lease for each hub: two hubs may share a worker, and never touch each other's copies.
        ObjectKey key = new ObjectKey(Names.SYSTEM_NAMESPACE, Names.agentLease(origin));
        this.lease = new LeaseLock(vertx, kube, key, leaseDuration, stored -> epoch, under);
        this.core = new AgentCore(origin, kinds, lease.requestTimeout());
        this.ticker = vertx.setPeriodic(TICK.toMillis(), id -> tick());
        begin();
    }

    /** Whether a new session can carry on with this tenure, and so skip the lists. */
    boolean canServe(Message.Welcome welcome) {
        return !ended && origin.equals(welcome.origin()) && welcome.epoch() >= epoch;
    }

    void attach(Peer peer, Message.Hello hello, Message.Welcome welcome) {
        core.setKubernetesVersion(hello.kubernetesVersion());
        manager = peer;
        epoch = welcome.epoch();
        vouched = false;
        confessed = null;
        flushSoon();
    }

    /** Returns whether there was a session to detach. */
    boolean detach() {
        boolean attached = manager != null;
        manager = null;
        vouched = false;
        return attached;
    }

    void obey(Message order) {
        if (order instanceof Message.Kinds described) {
            core.setKinds(copies.learn(described.custom()));
        } else if (settled) {
            core.obey(order);
            flushSoon();
        }
    }

    Future<Void> lost() {
        return lease.lost();
    }

    /** Why the manager cannot use this worker now. */
    Optional<String> notReady() {
        return vouched ? Optional.empty() : Optional.of(confessed == null ? "Starting." : confessed.message());
    }

    Future<Void> end() {
        ended = true;
        detach();
        vertx.cancelTimer(ticker);
        watches.forEach(Watch::stop);
        copies.stop();
        if (namespaces != null && limits != null) {
            namespaces.stop();
            limits.stop();
        }
        if (failedPods != null) {
            failedPods.stop();
        }
        return lease.release();
    }

    private void begin() {
        Permissions.check(kube).onSuccess(missing -> {
            forbidden = missing.orElse(null);
            if (ended) {
                return;
            }
            if (missing.isPresent()) {
                vertx.setTimer(RECHECK_PERMISSIONS.toMillis(), id -> begin());
            } else {
                lease.acquire().onSuccess(held -> list());
            }
        });
    }

    private void list() {
        List<Watch.Scope> scopes = new ArrayList<>();
        scopes.add(Watch.Scope.all(ResourceType.NODE));
        scopes.add(Watch.Scope.unfinishedPods());
        copies.start();
        Consumer<Change> listener = change -> context.runOnContext(unused -> observe(change));
        scopes.forEach(scope -> watches.add(kube.watch(scope, listener)));
        namespaces = new SideWatch(kube, Watch.Scope.all(ResourceType.NAMESPACE), listener);
        limits = new SideWatch(kube, Watch.Scope.all(OwnerLimits.TYPE).in(OwnerLimits.KEY.namespace()), listener);
        Future.all(watches.stream().map(Watch::listed).toList()).onSuccess(all -> {
            listed = true;
            if (!ended) {
                tick();
            }
        });
    }

    private void observe(Change change) {
        try {
            core.observe(change);
        } catch (InvalidInputException unreadable) {
            LOG.warn("Ignoring a change to a {}: {}", change.type().kind(), Text.cause(unreadable));
        }
        flushSoon();
    }

    private void tick() {
        rights.review(copies.servedTypes(), clock.instant());
        core.setPatchable(rights.granted());
        if (namespaces != null && limits != null) {
            boolean inView = namespaces.isInView(clock.instant());
            boolean limitsInView = limits.isInView(clock.instant());
            core.setNamespacesInView(inView);
            core.setLimitsOutOfView(
                    limitsInView ? Optional.empty() : limits.trouble().or(() -> Optional.of("they are being listed")));
            settled |= listed
                    && copies.isSettled()
                    && rights.isSettled()
                    && (inView || namespaces.trouble().isPresent())
                    && (limitsInView || limits.trouble().isPresent());
        }
        if (settled && failedPods == null) {
            failedPods = watchFailedPods();
        }
        if (core.setSupport(copies.support().withUnguarded(rights.deniedAmong(copies.servedTypes())))) {
            vouched = false;
        }
        core.tick();
        flushSoon();
    }

    /** Starts once the copies are known, since only their pods count. Nothing waits for it: it only explains. */
    private Watch watchFailedPods() {
        return kube.watch(
                Watch.Scope.failedPods().labelled(Names.ORIGIN_LABEL + "=" + origin),
                change -> context.runOnContext(unused -> {
                    core.observeFailedPod(change);
                    flushSoon();
                }));
    }

    /** Runs behind the events already queued, so a burst of them leaves as one message. */
    private void flushSoon() {
        if (!flushPending) {
            flushPending = true;
            context.runOnContext(unused -> {
                flushPending = false;
                if (!ended) {
                    act();
                    report();
                }
            });
        }
    }

    private void act() {
        if (!settled || lease.trouble().isPresent()) {
            return;
        }
        for (Call call : core.takeCalls(clock.instant())) {
            lease.send(call.request()).onSuccess(reply -> {
                if (call.request().writes()) {
                    String outcome = reply instanceof Reply.Ok ? "done" : reply.error();
                    LOG.info("Attempt {}: {}: {}", call.attempt().id(), call.request(), outcome);
                }
                if (call.request().verb() == Request.Verb.PATCH
                        && reply instanceof Reply.Refused refused
                        && refused.code() == 403) {
                    rights.doubt(call.request().type());
                }
                core.replied(call, reply, clock.instant());
                flushSoon();
            });
        }
    }

    private void report() {
        Optional<Problem> trouble = trouble();
        if (trouble.isEmpty()) {
            lastSound = clock.instant();
        }
        // While the link is congested, changes merge in the core instead of piling up in a buffer.
        Peer peer = manager;
        if (peer == null || peer.isCongested()) {
            return;
        }
        if (trouble.isEmpty() && !vouched) {
            vouched = true;
            confessed = null;
            peer.send(core.takeInventory());
        } else if (trouble.isEmpty()) {
            core.takeNamespaces().ifPresent(peer::send);
            core.takeDelta().ifPresent(peer::send);
        } else if (!trouble.get().equals(confessed)
                && (forbidden != null || clock.instant().isAfter(lastSound.plus(PATIENCE)))) {
            vouched = false;
            confessed = trouble.get();
            LOG.warn("{}", confessed.message());
            peer.send(new Message.Trouble(confessed));
        }
    }

    private Optional<Problem> trouble() {
        if (forbidden != null) {
            return Optional.of(forbidden);
        }
        return lease.trouble()
                .map(why -> new Problem("LeaseNotHeld", "The agent may not act on the worker. " + why + "."))
                .or(() -> watches.stream()
                        .flatMap(watch -> watch.trouble().stream())
                        .findFirst()
                        .map(why -> new Problem(
                                "WatchBroken", "The agent cannot see the worker: " + why + ". Check its API server.")))
                .or(() -> settled && watches.stream().allMatch(Watch::isOpen)
                        ? Optional.empty()
                        : Optional.of(new Problem("Connecting", "The agent is reading the worker.")));
    }
}
