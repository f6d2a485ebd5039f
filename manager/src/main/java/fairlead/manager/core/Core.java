package fairlead.manager.core;

import fairlead.api.InvalidInputException;
import fairlead.api.Text;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kube.Change;
import fairlead.api.kube.Events;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.core.explain.Inspection;
import fairlead.manager.core.explain.ReasonUpdates;
import fairlead.manager.core.status.DesiredStatus;
import fairlead.manager.core.status.FleetStatuses;
import fairlead.manager.core.status.InUseFinalizers;
import fairlead.manager.core.status.MetricsSnapshot;
import fairlead.manager.core.status.QueueStatuses;
import fairlead.manager.core.status.StatusWriteLimiter;
import fairlead.manager.core.status.WorkloadCounts;
import fairlead.manager.core.workers.ClusterCircuitBreaker;
import fairlead.manager.core.workers.HubIdentity;
import fairlead.manager.core.workers.Probe;
import fairlead.manager.core.workers.Worker;
import fairlead.manager.core.workers.WorkerLossDetector;
import fairlead.manager.core.workers.WorkerRegistry;
import fairlead.manager.core.workloads.WorkloadCache;
import fairlead.manager.core.workloads.WorkloadReconciler;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.Placement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;

/**
 * The leading manager, without its I/O. It starts empty and is rebuilt from the hub's objects and the agents'
 * inventories. The simulation runs this very class. Not thread-safe.
 */
public final class Core {
    /** How often the things that depend on time alone are looked at. */
    public static final Duration TICK = Duration.ofMillis(500);

    private static final int GROUPS_WITHOUT_REST = 200;
    private static final Duration REST_PER_GROUP = Duration.ofNanos(20_000);

    /** Counts for the metrics. */
    public record Figures(long waiting, long admitted, long workers, long workersInReach) {}

    private final ObjectCache shelf = new ObjectCache();

    private final Scheduler scheduler;
    private final WorkloadCache entries;
    private final WorkloadReconciler reconciler;
    private final StatusWriteLimiter statusWriter = new StatusWriteLimiter();
    private final InUseFinalizers finalizers;

    private final WorkerRegistry workers;

    private final ClusterCircuitBreaker streaks;
    private final CatalogUpdater queues;
    private final List<Effect> effects = new ArrayList<>();

    private final WorkloadCounts tallies = new WorkloadCounts();
    private final QueueStatuses queueStatuses = new QueueStatuses(shelf, tallies);
    private final ReasonUpdates reasons;
    private JobKinds kinds;

    private boolean synced;
    private Instant nextTick = Instant.MIN;
    private Instant nextRound = Instant.MIN;

    public Core(JobKinds kinds, QueueingPolicy policy, HubIdentity identity, long epoch) {

        this.scheduler = new Scheduler(policy.rules());
        this.entries = new WorkloadCache(Set.copyOf(kinds.names()));
        this.reasons = new ReasonUpdates(scheduler, entries);
        this.streaks = new ClusterCircuitBreaker(entries::revisitNamespace);
        this.kinds = kinds;

        this.workers = new WorkerRegistry(
                identity, epoch, new WorkerLossDetector(policy.workerLostTimeout()), scheduler, entries, effects::add);
        this.queues = new CatalogUpdater(shelf, policy, scheduler, entries, workers);
        this.reconciler = new WorkloadReconciler(entries, workers, streaks, effects::add);
        this.finalizers = new InUseFinalizers(shelf, entries, workers.orphans());
    }

    /** The hub resources to watch in all namespaces, besides the labelled jobs of each kind. */
    public static List<ResourceType> watchedTypes() {
        return Stream.concat(
                        HubTypes.CUSTOM.stream(),
                        Stream.of(
                                HubTypes.POD_PRIORITY,
                                HubTypes.LIMIT_RANGE,
                                HubTypes.RUNTIME_CLASS,
                                ResourceType.NAMESPACE))
                .toList();
    }

    public void handle(Event event, Instant now) {
        if (event instanceof Event.Observed observed) {
            observe(observed.change());
        } else if (event instanceof Event.Synced) {
            synced = true;
        } else if (event instanceof Event.Kinds changed) {
            kinds = changed.known();
            entries.setWatchedKinds(changed.listed());
            workers.setCustomKinds(kinds.custom());
            queues.kindsChanged();
        } else if (event instanceof Event.Replied replied) {
            replied(replied.write(), replied.reply(), now);
        } else if (event instanceof Event.Greeted greeted) {
            workers.greeted(greeted.cluster(), new Worker.Session(greeted.session(), greeted.link(), greeted.hello()));
        } else if (event instanceof Event.Heard heard) {
            workers.heard(heard.session(), heard.message(), now);
        } else if (event instanceof Event.Closed closed) {
            workers.closed(closed.session(), closed.why());
        } else if (event instanceof Event.TurnedAway turnedAway) {
            workers.tokenRejected(turnedAway.cluster());
        } else if (event instanceof Event.Probed probed) {
            workers.probed(probed.cluster(), probed.probe(), new Probe.Result(probed.passed(), probed.detail()));
        }
    }

    /** What to do now. Call after each batch of events, and at least once a {@link #TICK}. */
    public List<Effect> decide(Instant now) {
        if (!synced) {
            return List.of();
        }
        boolean ticked = !now.isBefore(nextTick);
        if (ticked) {
            nextTick = now.plus(TICK);
            reconciler.wake(now);
            streaks.tick(now);
        }
        // A new queue gets its finalizer at once, ahead of its first admission.
        if (queues.refresh(kinds) || ticked) {
            write(statusWriter.begin(finalizers.patches(), now));
            write(finalizers.takeEvents(now));
        }
        QueueCatalog catalog = queues.catalog();
        workers.orphans().reconcile(catalog);
        reasons.releaseHeldBack();
        // All claims are brought up to date before the scheduler runs, so it never admits on a partial view.
        Set<ObjectKey> due = new LinkedHashSet<>(entries.takeDue());
        boolean anyJoined = false;
        for (ObjectKey key : due) {
            Claim claim = reconciler.updateClaim(key, catalog, now);
            if (scheduler.setClaim(key, claim)) {
                reasons.claimChanged(key, claim);
                anyJoined |= claim instanceof Claim.Pending;
            }
        }
        List<Scheduler.Decision> decisions = schedule(ticked, now);
        if (anyJoined || !decisions.isEmpty()) {
            effects.add(new Effect.Scheduled(
                    decisions.stream().anyMatch(decision -> decision.placement() instanceof Placement.Dispatch)));
        }
        for (Scheduler.Decision decision : decisions) {
            reasons.answered(decision.workload(), decision.placement());
            if (reconciler.place(decision.workload(), decision.placement())) {
                due.add(decision.workload());
            }
        }
        reasons.update(due, ticked);
        due.forEach(key -> advance(key, now));

        if (ticked) {
            workers.tick(now);
            tallies.gpuTime().closeIdleAccountsGoneFrom(shelf);
            publishStatuses(now);
        }
        List<Effect> decided = List.copyOf(effects);
        effects.clear();
        return decided;
    }

    /** For each LocalQueue whose ClusterQueue is known, whether it runs jobs on the hub. Immutable. */
    public Map<ObjectKey, Boolean> hubLocalByQueue() {
        return queues.hubLocalByQueue();
    }

    public MetricsSnapshot census(Instant now) {
        return MetricsSnapshot.take(shelf, queues.catalog(), tallies, workers, scheduler, streaks, now);
    }

    public Figures figures() {
        return new Figures(
                tallies.pending(),
                tallies.reserving(),
                workers.all().size(),
                workers.all().stream().filter(Worker::isReachable).count());
    }

    public Inspection inspect(Instant now) {
        return new Inspection(entries, shelf, queues.catalog(), scheduler, reconciler, now);
    }

    /** Under a very long queue, changes are gathered for a moment, since a large fleet reports one all the time. */
    private List<Scheduler.Decision> schedule(boolean ticked, Instant now) {
        if (!ticked && now.isBefore(nextRound)) {
            return List.of();
        }
        long rounds = scheduler.cycles();
        List<Scheduler.Decision> decisions = scheduler.schedule(now);
        if (scheduler.cycles() != rounds) {
            nextRound = now.plus(
                    REST_PER_GROUP.multipliedBy(Math.max(0, scheduler.equivalenceClasses() - GROUPS_WITHOUT_REST)));
        }
        return decisions;
    }

    private void observe(Change change) {
        Optional<JobKind> kind = kinds.of(change.type());
        try {
            if (kind.isPresent()) {
                entries.jobChanged(kind.get(), change, shelf);
            } else if (change.type().equals(HubIdentity.TYPE)) {
                workers.identityChanged(change);
            } else if (change.type().equals(ResourceType.POD)) {
                reconciler.podChanged(change);
            } else if (change.type().equals(HubTypes.WORKLOAD)) {

                entries.workloadChanged(change);
            } else {
                queues.observe(change);
            }
        } catch (InvalidInputException | JacksonException unreadable) {

            effects.add(new Effect.Log(
                    "Ignoring %s %s: %s".formatted(change.type().kind(), change.key(), Text.cause(unreadable))));
        }
    }

    private void replied(Effect.Write write, Reply reply, Instant now) {
        if (!(reply instanceof Reply.Ok) && !reply.isConflict() && !reply.isNotFound()) {
            effects.add(new Effect.Log("Could not %s: %s".formatted(write.request(), reply.error())));
        }
        if (write.workload() == null) {
            Request request = write.request();
            statusWriter
                    .replied(request, reply, now)
                    .flatMap(why -> shelf.get(request.type(), request.key())
                            .map(object -> Events.warning(request.type(), Meta.of(object), why, now)))
                    .ifPresent(event -> write(List.of(event)));
            return;
        }
        reasons.replied(write.workload());
        reconciler.replied(write.workload(), reply, shelf, queues.catalog(), now);
    }

    private void advance(ObjectKey key, Instant now) {
        HubWorkload workload = entries.get(key).workload();
        tallies.update(key, workload, queues.catalog(), now);
        reconciler.reconcile(key, scheduler.expectedNodesOf(key), () -> reasons.mayWrite(key), queues.catalog(), now);
    }

    private void publishStatuses(Instant now) {
        List<DesiredStatus> wanted = new ArrayList<>(queueStatuses.rebuild(queues.catalog(), now));
        FleetStatuses fleet = new FleetStatuses(shelf, queues.catalog(), workers, scheduler, entries, streaks, now);
        wanted.addAll(fleet.all());
        List<Request> others = new ArrayList<>(fleet.missingWorkerClusters());
        others.addAll(workers.orphans().writes());
        write(statusWriter.due(wanted, others, now));
    }

    private void write(List<Request> requests) {
        requests.forEach(request -> effects.add(new Effect.Write(request, null)));
    }
}
