package fairlead.manager.core.workers;

import fairlead.api.Attempt;
import fairlead.api.Json;
import fairlead.api.Problem;
import fairlead.api.kinds.KindDescription;
import fairlead.api.kube.Change;
import fairlead.api.kube.Conditions;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.protocol.AttemptReport;
import fairlead.api.protocol.Message;
import fairlead.api.worker.Link;
import fairlead.api.worker.WorkerClusterStatus;
import fairlead.manager.core.Event;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.lifecycle.input.CopyState;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.model.WorkloadSource;
import fairlead.manager.queues.WorkerProfile;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.nodes.NodePool;
import java.time.Duration;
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
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** The registered clusters: who may hold a session with each, and what they report. */
public final class WorkerRegistry {
    /** Above any real cluster. Deltas add up, so a limit on each message would not bound the heap. */
    private static final int MAX_NODES = 20_000;

    private static final int MAX_ATTEMPTS = 200_000;

    private static final Duration SHORTEST_POOL_REST = Duration.ofMinutes(5);

    private static final Problem TOKEN_REJECTED = new Problem(
            "CredentialsRejected",
            "Its agent dials with a token that the hub rejects. Store the token's hash on the WorkerCluster, or give the"
                    + " agent a new token.");

    /** What the workloads' side of the core tells, and needs to hear. */
    public interface WorkloadIndex {
        /** The Workload that an attempt belongs to. */
        Optional<HubWorkload> owning(Attempt attempt);

        boolean anyAssignedTo(String cluster);

        List<Attempt> attemptsOn(String cluster, BiPredicate<WorkloadSource, HubWorkload> which);

        void revisit(Attempt attempt);

        void revisitAllOn(String cluster);

        void revisitAll();
    }

    private final long epoch;
    private final WorkerLossDetector losses;
    private final Scheduler scheduler;
    private final WorkloadIndex workloads;
    private final Consumer<Effect> effects;
    private final Map<String, Worker> byName = new TreeMap<>();
    private final IdentityReconciler keeper;
    private final OrphanReconciler orphans;
    private final Map<Long, Worker> bySession = new HashMap<>();

    private Message.Kinds described = new Message.Kinds(List.of());
    private long inventories;

    public WorkerRegistry(
            HubIdentity identity,
            long epoch,
            WorkerLossDetector losses,
            Scheduler scheduler,
            WorkloadIndex workloads,
            Consumer<Effect> effects) {
        this.losses = losses;
        this.epoch = epoch;
        this.scheduler = scheduler;
        this.workloads = workloads;
        this.effects = effects;
        this.keeper = new IdentityReconciler(identity, byName);
        this.orphans = new OrphanReconciler(byName, workloads, losses, keeper, scheduler, effects);
    }

    public Optional<Worker> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    public Collection<Worker> all() {
        return byName.values();
    }

    public OrphanReconciler orphans() {
        return orphans;
    }

    public CopyState sighting(String cluster, Attempt attempt, String kind) {
        return find(cluster)
                .map(worker -> worker.sighting(attempt, kind, losses.of(worker)))
                .orElseGet(() -> new CopyState.OutOfReach(
                        CopyState.Cause.NOT_REGISTERED,
                        new Problem("NotRegistered", "It is no longer registered. Register it again under that name."),
                        false,
                        CopyState.Loss.NONE));
    }

    /** An agent sees only the copies of the origin that it was welcomed with, so a new origin ends every session. */
    public void identityChanged(Change change) {
        String before = keeper.identity().origin();
        keeper.observe(change);
        if (!before.equals(keeper.identity().origin())) {
            Problem why = new Problem("OriginChanged", "The hub's origin has changed, so the agent connects again.");
            for (Worker worker : byName.values()) {
                dismiss(worker, why);
                lose(worker, why);
                worker.straysAreKnown = false;
            }
        }
    }

    public void registered(ObjectNode object) {
        String name = ObjectKey.of(object).name();
        boolean isNew = !byName.containsKey(name);
        Worker worker = byName.computeIfAbsent(name, Worker::new);
        worker.registration = Meta.of(object);
        worker.profile = WorkerProfile.parse(object);
        Set<String> noted = worker.lostAttempts;
        WorkerClusterStatus status = Json.read(object.path("status"), WorkerClusterStatus.class);
        worker.lostAttempts = Set.copyOf(status.lostAttempts());
        worker.retracted.retainAll(worker.lostAttempts);
        if (isNew) {

            worker.clusterId = Objects.requireNonNullElse(status.clusterId(), "");
            worker.lastLink =
                    Objects.requireNonNullElse(status.lastLink(), Objects.requireNonNullElse(status.link(), Link.NONE));
            worker.hadAgent = worker.lastLink == Link.AGENT || Boolean.TRUE.equals(status.agentMissing());
            Conditions conditions = Conditions.of(object.path("status"));
            worker.denial = conditions.isTrue(AccessDenials.CONDITION) ? conditions.why(AccessDenials.CONDITION) : null;
        }
        if (isNew || !noted.equals(worker.lostAttempts)) {
            workloads.revisitAllOn(name);
        }
        scheduler.setCluster(worker.site());
    }

    public void unregistered(String name) {
        find(name)
                .ifPresent(worker ->
                        dismiss(worker, new Problem("NotRegistered", "WorkerCluster " + name + " was deleted.")));
        find(name).ifPresent(keeper::unregistered);
        byName.remove(name);
        scheduler.removeCluster(name);
        workloads.revisitAllOn(name);
    }

    /** No job is sent to wait for these pools for a while. */
    public void avoidPools(String cluster, List<NodePool> pools, Instant now) {
        find(cluster).filter(worker -> !pools.isEmpty()).ifPresent(worker -> {
            pools.forEach(pool -> worker.slowPools.putIfAbsent(
                    pool.name(), now.plus(Collections.max(List.of(pool.timeout(), SHORTEST_POOL_REST)))));
            scheduler.setCluster(worker.site());
        });
    }

    public void setCustomKinds(List<KindDescription> custom) {
        if (!custom.equals(described.custom())) {
            described = new Message.Kinds(custom);
            new TreeSet<>(bySession.keySet()).forEach(session -> effects.accept(new Effect.Send(session, described)));
        }
    }

    public void probed(Event.Probed probed) {
        find(probed.cluster()).ifPresent(worker -> {
            if (probed.probe() == Event.Probe.KUBECONFIG && !probed.passed()) {
                worker.noteFault(probed.detail());
            }
            if (!probed.equals(worker.probes.put(probed.probe(), probed))) {
                effects.accept(Effect.Log.ofCluster(worker.name, probed.detail().message()));
                changed(worker);
            }
        });
    }

    /** Anyone can dial with a wrong token, so that must not disturb a session. */
    public void tokenRejected(String cluster) {
        find(cluster).filter(worker -> worker.session == null).ifPresent(worker -> lose(worker, TOKEN_REJECTED));
    }

    public void greeted(Event.Greeted greeting) {
        Worker worker = byName.get(greeting.cluster());
        Optional<Problem> refusal = worker == null
                ? Optional.of(
                        new Problem("NotRegistered", "WorkerCluster %s does not exist.".formatted(greeting.cluster())))
                : refusal(worker, greeting);
        if (worker == null || refusal.isPresent()) {
            effects.accept(new Effect.Send(greeting.session(), new Message.Goodbye(refusal.orElseThrow())));
            if (worker != null && worker.session == null) {
                lose(worker, refusal.orElseThrow());
            }
            return;
        }
        dismiss(worker, new Problem("Superseded", "Another session has taken over."));
        worker.session = new Worker.Session(greeting.session(), greeting.link(), greeting.hello());
        worker.clusterId = greeting.hello().clusterId();
        bySession.put(greeting.session(), worker);
        effects.accept(new Effect.Send(
                greeting.session(), new Message.Welcome(keeper.identity().origin(), epoch)));
        if (!described.custom().isEmpty()) {
            effects.accept(new Effect.Send(greeting.session(), described));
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
            worker.lastLink = Objects.requireNonNull(worker.session).link();
            worker.hadAgent |= worker.hasAgent();
            worker.absence = null;
            worker.denial = null;
            worker.kinds = inventory.kinds();
            worker.namespaces = Set.copyOf(inventory.namespaces());
            worker.reports.clear();
            inventory.attempts().forEach(report -> worker.record(report, now));
            scheduler.replaceNodes(worker.name, inventory.nodes());
            orphans.recheck(worker.name);
            effects.accept(Effect.Log.ofCluster(
                    worker.name,
                    "in reach, with %d nodes and %d attempts"
                            .formatted(
                                    inventory.nodes().size(),
                                    inventory.attempts().size())));
            changed(worker);
        } else if (message instanceof Message.Namespaces namespaces) {
            worker.namespaces = Set.copyOf(namespaces.names());
            scheduler.setCluster(worker.site());
        } else if (message instanceof Message.Delta delta && worker.isReachable()) {
            scheduler.updateNodes(worker.name, delta.nodes(), delta.removedNodes());
            for (AttemptReport report : delta.attempts()) {
                worker.record(report, now);
                workloads.revisit(report.attempt());
            }
        }
        if (scheduler.nodes(worker.name).size() > MAX_NODES || worker.reports.size() > MAX_ATTEMPTS) {
            Problem why = new Problem(
                    "TooLarge",
                    "The agent reports more than %d nodes or %d attempts. Split the cluster."
                            .formatted(MAX_NODES, MAX_ATTEMPTS));
            scheduler.replaceNodes(worker.name, List.of());
            dismiss(worker, why);
            lose(worker, why);
        }
    }

    public void closed(long session, String why) {
        Worker worker = bySession.remove(session);
        if (worker != null) {
            worker.session = null;
            lose(
                    worker,
                    new Problem(
                            "Disconnected", "The session ended: %s. Check the agent and the network.".formatted(why)));
        }
    }

    /** Deals with what time alone brings about. */
    public void tick(Instant now) {
        for (String cluster : losses.tick(byName.values(), now)) {
            effects.accept(Effect.Log.ofCluster(cluster, "taken for lost"));
            workloads.revisitAllOn(cluster);
        }
        for (Worker worker : byName.values()) {
            if (worker.tick(now)) {
                workloads.revisitAllOn(worker.name);
            }
            scheduler.setCluster(worker.site());
            Worker.Session session = worker.session;
            if (session != null) {
                FinishedCopyLimit.surplus(worker, workloads::owning)
                        .forEach(removal -> effects.accept(new Effect.Send(session.id(), removal)));
            }
        }
        orphans.sweep();
    }

    private Optional<Problem> refusal(Worker worker, Event.Greeted greeting) {
        Message.Hello hello = greeting.hello();
        if (hello.version() != Message.VERSION) {
            return refuse(
                    "Incompatible",
                    "The agent speaks protocol %d and the manager %d. Upgrade the older one."
                            .formatted(hello.version(), Message.VERSION));
        }
        String origin = keeper.identity().origin();
        // Without a clusterId its status was lost in a restore, and the hub cannot know which jobs are there.
        if (!worker.origin().isEmpty()
                && !worker.origin().equals(origin)
                && (worker.clusterId.isEmpty() || workloads.anyAssignedTo(worker.name))) {
            return refuse(
                    "OriginChanged",
                    ("The copies on %s bear the origin %s, but this hub's is %s, so their jobs would run again."
                                    + " Restore ConfigMap %s, or set multiKueue.origin to the first.")
                            .formatted(
                                    worker.name,
                                    worker.origin(),
                                    origin,
                                    keeper.identity().key()));
        }
        String before = worker.clusterId.isEmpty() ? keeper.clusterIdOf(worker.name) : worker.clusterId;
        if (!before.isEmpty() && !before.equals(hello.clusterId())) {
            // Its inventory would show none of the attempts, and they would all be started a second time.
            if (worker.session != null || workloads.anyAssignedTo(worker.name)) {
                return refuse(
                        "ClusterChanged",
                        ("%s now leads to another cluster than the one that holds its jobs. Point it"
                                        + " back, or run \"fairlead give-up %s\" if those jobs have stopped.")
                                .formatted(worker.name, worker.name));
            }
            worker.clusterId = "";
        }
        for (Worker other : byName.values()) {
            if (!other.name.equals(worker.name) && other.clusterId.equals(hello.clusterId())) {
                return refuse(
                        "RegisteredTwice",
                        "%s is the same cluster as %s. Remove one of the two registrations."
                                .formatted(worker.name, other.name));
            }
        }
        // A second agent does not displace the first, or the two would take turns for ever.
        Worker.Session current = worker.session;
        if (current != null
                && current.link() == Link.AGENT
                && !current.hello().instance().equals(hello.instance())) {
            return refuse("AgentConnected", "Another agent is connected as %s.".formatted(worker.name));
        }
        return Optional.empty();
    }

    private static Optional<Problem> refuse(String reason, String message) {
        return Optional.of(new Problem(reason, message));
    }

    private void dismiss(Worker worker, Problem why) {
        if (worker.session != null) {
            effects.accept(new Effect.Send(worker.session.id(), new Message.Goodbye(why)));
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
        scheduler.setCluster(worker.site());
        workloads.revisitAllOn(worker.name);
    }
}
