package fairlead.manager.core.workers;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kinds.KindDescription;
import fairlead.api.kube.Change;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.Message;
import fairlead.api.worker.DiscardOrder;
import fairlead.api.worker.WorkerClusterStatus;
import fairlead.api.worker.WorkerClusterStatus.Link;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.lifecycle.model.CopyState;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.queues.WorkerProfile;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.nodes.NodePool;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** The registered clusters: who may hold a session with each, and what they report. */
public final class WorkerRegistry {
    private static final Problem UNREGISTERED =
            new Problem("NotRegistered", "It is no longer registered. Register it again under that name.");
    private static final Problem TOKEN_REJECTED = new Problem(
            "CredentialsRejected",
            "Its agent dials with a token that the hub rejects. Store the token's hash on the WorkerCluster, or give the"
                    + " agent a new token.");

    private final WorkerLossDetector losses;
    private final Scheduler scheduler;
    private final WorkloadIndex workloads;
    private final Consumer<Effect> effects;
    private final Map<String, Worker> byName = new TreeMap<>();
    private final IdentityReconciler identity;
    private final OrphanReconciler orphans;
    private final Map<Long, Worker> bySession = new HashMap<>();

    private Message.Kinds customKinds = new Message.Kinds(List.of());
    private long inventories;

    /** Zero while this manager stands by. */
    private long epoch;

    public WorkerRegistry(
            HubIdentity initial,
            WorkerLossDetector losses,
            Scheduler scheduler,
            WorkloadIndex workloads,
            Consumer<Effect> effects) {
        this.losses = losses;
        this.scheduler = scheduler;
        this.workloads = workloads;
        this.effects = effects;
        this.identity = new IdentityReconciler(initial, byName);
        this.orphans = new OrphanReconciler(byName, workloads, losses, identity, scheduler, effects);
    }

    /** Call before the first agent is heard. */
    public void lead(long ownEpoch) {
        epoch = ownEpoch;
    }

    public Optional<Worker> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    public Optional<Worker> ofSession(long session) {
        return Optional.ofNullable(bySession.get(session));
    }

    public Collection<Worker> all() {
        return byName.values();
    }

    public OrphanReconciler orphans() {
        return orphans;
    }

    public CopyState copyState(String cluster, Attempt attempt, String kind) {
        Worker worker = byName.get(cluster);
        return worker == null
                ? new CopyState.OutOfReach(CopyState.Cause.NOT_REGISTERED, UNREGISTERED, false, CopyState.Loss.NONE)
                : worker.copyState(attempt, kind, losses.of(worker));
    }

    /** An agent sees only the copies of the origin that it was welcomed with, so a new origin ends every session. */
    public void identityChanged(Change change) {
        String before = identity.current().origin();
        identity.observe(change);
        if (!before.equals(identity.current().origin())) {
            Problem why = new Problem("OriginChanged", "The hub's origin has changed, so the agent connects again.");
            for (Worker worker : byName.values()) {
                dismiss(worker, why);
                lose(worker, why);
                worker.orphansAreKnown = false;
            }
        }
    }

    public void registered(ObjectNode object) {
        Meta meta = Meta.of(object);
        WorkerProfile profile = WorkerProfile.parse(object);
        WorkerClusterStatus status = Json.read(object.path("status"), WorkerClusterStatus.class);
        Set<String> lostAttempts = Set.copyOf(status.lostAttempts());
        boolean isNew = !byName.containsKey(meta.name());
        Worker worker = byName.computeIfAbsent(meta.name(), Worker::new);
        if (isNew || epoch == 0) {
            // What the last leader knew of the worker.
            worker.clusterId = Optional.ofNullable(status.clusterId());
            worker.lastLink =
                    Objects.requireNonNullElse(status.lastLink(), Objects.requireNonNullElse(status.link(), Link.NONE));
            worker.hadAgent = worker.lastLink == Link.AGENT || Boolean.TRUE.equals(status.agentMissing());
            Conditions conditions = Conditions.of(object.path("status"));
            worker.denial = conditions.isTrue(Worker.ACCESS_DENIED) ? conditions.why(Worker.ACCESS_DENIED) : null;
        }
        boolean affectsJobs = isNew || !profile.equals(worker.profile) || !lostAttempts.equals(worker.lostAttempts);
        if (affectsJobs || !DiscardOrder.of(meta).equals(DiscardOrder.of(worker.registration))) {
            worker.recheckAll();
        }
        worker.registration = meta;
        worker.profile = profile;
        worker.lostAttempts = lostAttempts;
        worker.retracted.retainAll(lostAttempts);
        if (affectsJobs) {
            changed(worker);
        }
    }

    public void unregistered(String name) {
        Worker worker = byName.remove(name);
        if (worker != null) {
            dismiss(worker, new Problem("NotRegistered", "WorkerCluster " + name + " was deleted."));
            identity.unregistered(worker);
            orphans.unregistered(worker);
            scheduler.removeCluster(name);
            workloads.revisitAllOn(name);
        }
    }

    /** For a while, no job is sent to wait for nodes from these pools. */
    public void avoidPools(String cluster, List<NodePool> pools, Instant now) {
        find(cluster).filter(worker -> !pools.isEmpty()).ifPresent(worker -> {
            pools.forEach(pool -> worker.slowPools.putIfAbsent(
                    pool.name(), now.plus(Collections.max(List.of(pool.timeout(), Timeouts.SHORTEST_POOL_AVOIDANCE)))));
            scheduler.setCluster(worker.clusterInfo());
        });
    }

    public void setCustomKinds(List<KindDescription> custom) {
        if (!custom.equals(customKinds.custom())) {
            customKinds = new Message.Kinds(custom);
            new TreeSet<>(bySession.keySet()).forEach(session -> effects.accept(new Effect.Send(session, customKinds)));
        }
    }

    public void probed(String cluster, Probe probe, Probe.Result result) {
        find(cluster).ifPresent(worker -> {
            if (probe == Probe.KUBECONFIG && !result.passed()) {
                worker.noteFault(result.detail());
            }
            if (!result.equals(worker.probes.put(probe, result))) {
                effects.accept(Effect.Log.ofCluster(cluster, result.detail().message()));
                changed(worker);
            }
        });
    }

    /** Anyone can dial with a wrong token, so a rejection never disturbs an open session. */
    public void tokenRejected(String cluster) {
        find(cluster).filter(worker -> worker.session == null).ifPresent(worker -> lose(worker, TOKEN_REJECTED));
    }

    /** Welcomes an agent that asks for a session, or says why not. */
    public void greeted(String cluster, Worker.Session session) {
        Worker worker = byName.get(cluster);
        if (worker == null) {
            Problem why = new Problem("NotRegistered", "WorkerCluster %s does not exist.".formatted(cluster));
            send(session, new Message.Goodbye(why));
            return;
        }
        Message.Hello hello = session.hello();
        Optional<Problem> refusal = whyUnsafe(worker, hello);
        if (refusal.isEmpty()) {
            // No job depends on the cluster that had this name before, so another name may now stand for it.
            worker.clusterId = worker.clusterId.filter(hello.clusterId()::equals);
            refusal = whyTaken(worker, hello);
        }
        if (refusal.isPresent()) {
            send(session, new Message.Goodbye(refusal.get()));
            if (worker.session == null) {
                lose(worker, refusal.get());
            }
            return;
        }
        dismiss(worker, new Problem("Superseded", "Another session has taken over."));
        worker.session = session;
        worker.clusterId = Optional.of(hello.clusterId());
        bySession.put(session.id(), worker);
        send(session, new Message.Welcome(identity.current().origin(), epoch, true));
        if (!customKinds.custom().isEmpty()) {
            send(session, customKinds);
        }
        lose(worker, new Problem("Connecting", "The agent has connected, and is reading the worker."));
    }

    public void heard(long session, Message message, Instant now) {
        Worker worker = bySession.get(session);
        if (worker == null) {
            return;
        }
        if (message instanceof Message.Trouble trouble) {
            lose(worker, trouble.why());
        } else if (message instanceof Message.Inventory inventory) {
            worker.inventory = ++inventories;
            worker.lastLink = worker.link();
            worker.hadAgent |= worker.hasAgent();
            worker.outage = null;
            worker.denial = null;
            worker.kinds = inventory.kinds();
            worker.namespaces = Set.copyOf(inventory.namespaces());
            worker.forgetReports();
            inventory.attempts().forEach(report -> worker.record(report, now));
            scheduler.replaceNodes(worker.name, inventory.nodes());
            String news = "in reach, with %d nodes and %d attempts"
                    .formatted(inventory.nodes().size(), worker.reports.size());
            effects.accept(Effect.Log.ofCluster(worker.name, news));
            changed(worker);
        } else if (message instanceof Message.Namespaces namespaces) {
            worker.namespaces = Set.copyOf(namespaces.names());
            scheduler.setCluster(worker.clusterInfo());
        } else if (message instanceof Message.Delta delta && worker.isReachable()) {
            scheduler.updateNodes(worker.name, delta.nodes(), delta.removedNodes());
            for (AttemptReport report : delta.attempts()) {
                worker.record(report, now);
                workloads.revisitWorkload(report.attempt().workloadUid());
            }
        }
        if (scheduler
                                .snapshot()
                                .fleet()
                                .cluster(worker.name)
                                .reported()
                                .existingNodes()
                                .size()
                        > Thresholds.MAX_NODES_PER_WORKER
                || worker.reports.size() > Thresholds.MAX_ATTEMPTS_PER_WORKER) {
            Problem why = new Problem(
                    "TooLarge",
                    "The agent reports more than %d nodes or %d attempts. Split the cluster."
                            .formatted(Thresholds.MAX_NODES_PER_WORKER, Thresholds.MAX_ATTEMPTS_PER_WORKER));
            scheduler.replaceNodes(worker.name, List.of());
            dismiss(worker, why);
            lose(worker, why);
        }
    }

    public void closed(long session, String why) {
        Worker worker = bySession.remove(session);
        if (worker != null) {
            worker.session = null;
            String text = "The session ended: %s. Check the agent and the network.".formatted(why);
            lose(worker, new Problem("Disconnected", text));
        }
    }

    /** Runs the outage timers, and orders the removal of copies that nobody wants. */
    public void tick(Instant now) {
        for (String cluster : losses.tick(byName.values(), now)) {
            effects.accept(Effect.Log.ofCluster(cluster, "taken for lost"));
            workloads.revisitAllOn(cluster);
        }
        for (Worker worker : byName.values()) {
            if (worker.tick(now)) {
                workloads.revisitAllOn(worker.name);
            }
            scheduler.setCluster(worker.clusterInfo());
            Worker.Session session = worker.session;
            if (session != null && worker.isReachable()) {
                orphans.sweep(worker).forEach(removal -> send(session, removal));
            }
        }
    }

    /** Why this agent's inventory could not be trusted to show the worker's jobs, which would then run a second time. */
    private Optional<Problem> whyUnsafe(Worker worker, Message.Hello hello) {
        if (hello.version() != Message.VERSION) {
            String text = "The agent speaks protocol %d and the manager %d. Upgrade the older one.";
            return refuse("Incompatible", text.formatted(hello.version(), Message.VERSION));
        }
        HubIdentity hub = identity.current();
        Optional<String> otherOrigin = worker.origin().filter(origin -> !origin.equals(hub.origin()));
        // A worker without a clusterId has lost its status in a restore, so the hub cannot know which jobs are there.
        if (otherOrigin.isPresent() && (worker.clusterId.isEmpty() || workloads.anyAssignedTo(worker.name))) {
            String text = "The copies on %s bear the origin %s, but this hub's is %s, so their jobs would run again."
                    + " Restore ConfigMap %s, or set multiKueue.origin to the first.";
            return refuse("OriginChanged", text.formatted(worker.name, otherOrigin.get(), hub.origin(), hub.key()));
        }
        boolean isAnotherCluster =
                !identity.clusterIdOf(worker).orElse(hello.clusterId()).equals(hello.clusterId());
        if (isAnotherCluster && (worker.session != null || workloads.anyAssignedTo(worker.name))) {
            String text = "%s now leads to another cluster than the one that holds its jobs. Point it"
                    + " back, or run \"fairlead give-up %s\" if those jobs have stopped.";
            return refuse("ClusterChanged", text.formatted(worker.name, worker.name));
        }
        return Optional.empty();
    }

    /** Why the cluster is spoken for, by another WorkerCluster or another agent. */
    private Optional<Problem> whyTaken(Worker worker, Message.Hello hello) {
        for (Worker other : byName.values()) {
            if (!other.equals(worker) && other.clusterId.equals(Optional.of(hello.clusterId()))) {
                String text = "%s is the same cluster as %s. Remove one of the two registrations.";
                return refuse("RegisteredTwice", text.formatted(worker.name, other.name));
            }
        }
        // A second agent does not displace the first, or the two would take turns for ever.
        Worker.Session current = worker.session;
        return current != null
                        && worker.hasAgent()
                        && !current.hello().instance().equals(hello.instance())
                ? refuse("AgentConnected", "Another agent is connected as %s.".formatted(worker.name))
                : Optional.empty();
    }

    private static Optional<Problem> refuse(String reason, String message) {
        return Optional.of(new Problem(reason, message));
    }

    private void send(Worker.Session session, Message message) {
        effects.accept(new Effect.Send(session.id(), message));
    }

    private void dismiss(Worker worker, Problem why) {
        if (worker.session != null) {
            send(worker.session, new Message.Goodbye(why));
            bySession.remove(worker.session.id());
            worker.session = null;
        }
    }

    private void lose(Worker worker, Problem why) {
        if (worker.isReachable() || !why.equals(worker.trouble)) {
            effects.accept(Effect.Log.ofCluster(worker.name, why.message()));
            worker.lose(why);
            changed(worker);
        }
    }

    private void changed(Worker worker) {
        scheduler.setCluster(worker.clusterInfo());
        workloads.revisitAllOn(worker.name);
    }
}
