package fairlead.manager.simulation;

import fairlead.api.Names;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kinds.pods.PodNames;
import fairlead.api.kube.Change;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.ResourceType;
import fairlead.api.protocol.HubObject;
import fairlead.api.protocol.Message;
import fairlead.api.review.FollowedObject;
import fairlead.api.review.Reference;
import fairlead.api.worker.WorkerClusterStatus.Link;
import fairlead.manager.core.Core;
import fairlead.manager.core.Event;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.core.workers.HubIdentity;
import fairlead.manager.hub.CatchUp;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.simulation.checks.WorkerLossCheck;
import fairlead.manager.simulation.engine.Debouncer;
import fairlead.manager.simulation.engine.Fault;
import fairlead.manager.simulation.engine.Faults;
import fairlead.manager.simulation.engine.Lifetime;
import fairlead.manager.simulation.engine.Timeline;
import fairlead.manager.simulation.kubernetes.ApiServer;
import fairlead.manager.simulation.kubernetes.Client;
import fairlead.manager.simulation.kubernetes.Informer;
import fairlead.manager.simulation.kubernetes.Kube;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A manager's process, from its start to its crash. It does the I/O of the production {@link Core} and {@link CatchUp}. */
final class ManagerProcess {
    private static final Set<ResourceType> MARKED = Set.of(HubTypes.WORKLOAD, Kube.JOB, ResourceType.POD);

    private final Timeline time;
    private final Faults faults;
    private final Client hub;
    private final WorkerLossCheck lossCheck;
    private final Runnable onCrash;
    private final Lifetime life;
    private final Core core;
    private final Debouncer decide;
    private final List<Informer> informers = new ArrayList<>();
    private final Map<Long, Socket> sessions = new TreeMap<>();
    private final Map<Long, String> greeted = new TreeMap<>();
    private final Set<Long> welcomed = new HashSet<>();
    private long lastSession;
    private boolean synced;
    private boolean leads;

    ManagerProcess(
            Timeline time,
            Faults faults,
            Client hub,
            WorkerLossCheck lossCheck,
            QueueingPolicy policy,
            Runnable onCrash) {
        this.time = time;
        this.faults = faults;
        this.hub = hub;
        this.lossCheck = lossCheck;
        this.onCrash = onCrash;
        this.life = new Lifetime(time);
        this.core = new Core(JobKinds.BUILT_IN, policy, Hub.IDENTITY);
        this.decide = new Debouncer(time, 5, life.whileAlive(this::decide));
        standBy();
    }

    /** Call once the last leader has died. */
    void contend(long epoch) {
        hub.acquireLease(life, () -> catchUp(epoch));
    }

    /** Has one of the watches that matter most fall far behind, which nothing shows until the standby takes over. */
    void fallBehind() {
        time.pick(informers.stream().filter(informer -> MARKED.contains(informer.type())))
                .ifPresent(informer -> informer.lagBy(time.millis(0, 30_000)));
    }

    /** Ends a standby that is no longer needed. */
    void stop() {
        life.end();
    }

    boolean isUp() {
        return !life.isOver();
    }

    /** Returns false if it was down already. */
    boolean crash() {
        if (life.isOver()) {
            return false;
        }
        life.end();
        sessions.values().forEach(Socket::abandon);
        onCrash.run();
        return true;
    }

    /** The agent's end of a new connection, if the manager takes any. */
    Optional<Socket> dial(String cluster) {
        if (life.isOver() || !leads) {
            return Optional.empty();
        }
        long id = ++lastSession;
        Socket socket = new Socket(time, faults, "manager's link to " + cluster);
        sessions.put(id, socket);
        socket.listen(message -> heard(id, cluster, message), () -> {
            sessions.remove(id);
            lossCheck.ended(cluster, id);
            post(new Event.Closed(id, "closed"));
        });
        return Optional.of(socket.connect(cluster + "'s link"));
    }

    /** The collections here are small, so the bound for a list is too. */
    private void catchUp(long epoch) {
        time.note(() -> "a new manager has the Lease");
        List<Runnable> checks =
                informers.stream().map(Informer::expectToCatchUp).toList();
        CatchUp catchUp = new CatchUp(
                epoch,
                time.between(0, 4),
                request -> Future.future(reply -> hub.send(life, request, reply::complete)),
                delay -> Future.<Void>future(elapsed -> life.after(delay, elapsed::complete)),
                line -> time.note(() -> "manager: " + line));
        Future.all(informers.stream()
                        .map(informer ->
                                MARKED.contains(informer.type()) ? catchUp.byMark(informer) : catchUp.byList(informer))
                        .toList())
                .onSuccess(all -> life.after(Duration.ZERO, () -> {
                    checks.forEach(Runnable::run);
                    lead(epoch);
                }));
    }

    private void lead(long epoch) {
        time.note(() -> "a new manager leads");
        lossCheck.newLeader();
        sync();
        leads = true;
        post(new Event.Leads(epoch));
    }

    private void sync() {
        if (!synced && informers.stream().allMatch(Informer::hasListed)) {
            synced = true;
            post(new Event.FollowablesListed(""));
            post(new Event.Synced());
        }
    }

    private void standBy() {
        Consumer<Change> observe = change -> post(new Event.Observed(change));
        informers.add(hub.watch(
                life,
                HubIdentity.TYPE,
                object -> !ObjectKey.of(object).namespace().equals(Kube.NAMESPACE),
                observe));
        for (Reference.Kind kind : FollowedObject.KINDS) {
            String selector = FollowedObject.selectors(kind).get("labelSelector");
            informers.add(hub.watch(
                    life,
                    kind.type,
                    object -> ApiServer.matches(selector, label -> Kube.label(object, label)),
                    change -> FollowedObject.of(kind.type, change.key())
                            .ifPresent(object -> post(new Event.Followable(object, change instanceof Change.Stored)))));
        }
        Core.watchedTypes().forEach(type -> informers.add(hub.watch(life, type, any -> true, observe)));
        informers.add(hub.watch(
                life, Kube.JOB, job -> !Kube.label(job, Names.QUEUE_LABEL).isEmpty(), observe));
        informers.add(hub.watch(
                life,
                ResourceType.POD,
                pod -> !Kube.label(pod, PodNames.MANAGED).isEmpty(),
                change -> post(new Event.QueuedPod(change))));
        life.every(Timeouts.CORE_TICK.dividedBy(2), () -> {
            sync();
            decide.ask();
        });
    }

    private void heard(long session, String cluster, Message message) {
        if (message instanceof Message.Hello hello && greeted.putIfAbsent(session, cluster) == null) {
            post(new Event.Greeted(session, cluster, Link.AGENT, hello));
        } else if (welcomed.contains(session)) {
            lossCheck.heard(cluster, session, message);
            post(new Event.Heard(session, message));
        }
    }

    private void post(Event event) {
        core.handle(event, time.now());
        decide.ask();
    }

    private void decide() {
        for (Effect effect : core.decide(time.now())) {
            if (!leads && !(effect instanceof Effect.Log)) {
                throw new AssertionError("A standby has decided on " + effect);
            } else if (effect instanceof Effect.Write write) {
                lossCheck.judge(write.request());
                hub.send(life, write.request(), reply -> post(new Event.Replied(write, reply)));
                if (faults.injects(Fault.MANAGER_CRASH_BETWEEN_WRITES, 0.04)) {
                    crash();
                    return;
                }
            } else if (effect instanceof Effect.Send send && sessions.containsKey(send.session())) {
                deliver(send, sessions.get(send.session()));
            } else if (effect instanceof Effect.Fetch order) {
                hub.send(
                        life,
                        order.fetch().object().readFromHub(),
                        reply -> Optional.ofNullable(sessions.get(order.session()))
                                .ifPresent(socket -> socket.send(new Message.Fetched(
                                        order.fetch().id(),
                                        HubObject.of(reply, order.fetch().heldVersion(), Hub.ORIGIN)))));
            } else if (effect instanceof Effect.Compute compute) {
                // Now and then a computation is slow, so that much has changed when its result is committed.
                Duration took = time.millis(0, faults.injects(Fault.SLOW_PLANNING, 0.1) ? 3_000 : 10);
                life.after(took, () -> post(new Event.Computed(compute.task().get(), took)));
            } else if (effect instanceof Effect.Log log) {
                time.note(() -> "manager: " + log.line());
            }
        }
    }

    private void deliver(Effect.Send send, Socket socket) {
        socket.send(send.message());
        if (send.message() instanceof Message.Goodbye) {
            socket.close();
        } else if (send.message() instanceof Message.Welcome) {
            welcomed.add(send.session());
            lossCheck.welcomed(greeted.get(send.session()), send.session());
        }
    }
}
