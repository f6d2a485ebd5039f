package fairlead.manager.core;

import fairlead.api.InvalidInputException;
import fairlead.api.Problem;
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
import fairlead.manager.core.status.GpuSecondsMeter;
import fairlead.manager.core.status.InUseFinalizers;
import fairlead.manager.core.status.MetricsCollector;
import fairlead.manager.core.status.MetricsSnapshot;
import fairlead.manager.core.status.QueueStatuses;
import fairlead.manager.core.status.StatusWriteLimiter;
import fairlead.manager.core.status.WorkloadCounts;
import fairlead.manager.core.workers.ClusterCircuitBreaker;
import fairlead.manager.core.workers.HubIdentity;
import fairlead.manager.core.workers.Worker;
import fairlead.manager.core.workers.WorkerLossDetector;
import fairlead.manager.core.workers.WorkerRegistry;
import fairlead.manager.core.workloads.Alarms;
import fairlead.manager.core.workloads.DecisionLog;
import fairlead.manager.core.workloads.HubPods;
import fairlead.manager.core.workloads.WorkloadCache;
import fairlead.manager.core.workloads.WorkloadEntry;
import fairlead.manager.lifecycle.Lifecycle;
import fairlead.manager.lifecycle.input.CopyState;
import fairlead.manager.lifecycle.input.ReconcileInput;
import fairlead.manager.lifecycle.model.HubJob;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.lifecycle.rules.Evictions;
import fairlead.manager.lifecycle.step.JobEvent;
import fairlead.manager.lifecycle.step.Step;
import fairlead.manager.queues.HubTypes;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.QueueCatalog;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.snapshot.ExpectedNodes;
import fairlead.manager.scheduler.workload.Claim;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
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
    private final QueueingPolicy policy;
    private final Scheduler scheduler;
    private final WorkloadCache entries = new WorkloadCache();
    private final StatusWriteLimiter statusWriter = new StatusWriteLimiter();
    private final InUseFinalizers finalizers;
    private final HubPods hubPods = new HubPods();
    private final WorkerRegistry workers;
    private final Alarms alarms = new Alarms();
    private final ClusterCircuitBreaker streaks = new ClusterCircuitBreaker();
    private final List<Effect> effects = new ArrayList<>();
    private final DecisionLog chronicle = new DecisionLog(effects::add);
    private final GpuSecondsMeter gpuTime = new GpuSecondsMeter();

    private final WorkloadCounts tallies = new WorkloadCounts();
    private final ReasonUpdates reasons;
    private QueueCatalog catalog;
    private JobKinds kinds;
    private Set<String> listedKinds;
    private Map<ObjectKey, Boolean> hubLocalByQueue = Map.of();
    private boolean catalogIsStale;
    private boolean synced;
    private Instant nextTick = Instant.MIN;
    private Instant nextRound = Instant.MIN;

    public Core(JobKinds kinds, QueueingPolicy policy, HubIdentity identity, long epoch) {
        this.policy = policy;
        this.scheduler = new Scheduler(policy.rules());
        this.reasons = new ReasonUpdates(scheduler, entries);
        this.catalog = new QueueCatalog(shelf, policy);
        this.kinds = kinds;
        this.listedKinds = Set.copyOf(kinds.names());
        this.workers = new WorkerRegistry(
                identity, epoch, new WorkerLossDetector(policy.workerLostTimeout()), scheduler, entries, effects::add);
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
            listedKinds = changed.listed();
            workers.setCustomKinds(kinds.custom());
            catalogIsStale = true;
        } else if (event instanceof Event.Replied replied) {
            replied(replied.write(), replied.reply(), now);
        } else if (event instanceof Event.Greeted greeted) {
            workers.greeted(greeted);
        } else if (event instanceof Event.Heard heard) {
            workers.heard(heard.session(), heard.message(), now);
        } else if (event instanceof Event.Closed closed) {
            workers.closed(closed.session(), closed.why());
        } else if (event instanceof Event.TurnedAway turnedAway) {
            workers.tokenRejected(turnedAway.cluster());
        } else if (event instanceof Event.Probed probed) {
            workers.probed(probed);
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
            alarms.due(now).forEach(entries::touch);
        }
        if (streaks.tick(now)) {
            entries.revisitAll();
        }
        // A new queue gets its finalizer at once, ahead of its first admission.
        if (catalogIsStale || ticked) {
            write(statusWriter.begin(finalizers.patches(), now));
            write(finalizers.takeEvents(now));
        }
        if (catalogIsStale) {
            catalogIsStale = false;
            catalog = new QueueCatalog(shelf, policy);
            scheduler.setQueues(catalog.activeQueues(), catalog.trees());
            hubLocalByQueue = catalog.hubLocalByQueue();
            entries.reread(kinds, shelf);
            entries.revisitAll();
        }

        workers.orphans().findNewOrphans();
        workers.orphans().chargeQuota(catalog);
        reasons.releaseHeldBack();
        // All claims are brought up to date before the scheduler runs, so it never admits on a partial view.
        Set<ObjectKey> due = new LinkedHashSet<>(entries.takeDue());
        boolean anyJoined = false;
        for (ObjectKey key : due) {
            WorkloadEntry entry = entries.get(key);
            Claim claim = entry.claim(situation(entry, ExpectedNodes.NONE, now));
            if (scheduler.setClaim(key, claim)) {
                reasons.claimChanged(key, claim);
                anyJoined |= claim instanceof Claim.Pending;
            }
        }
        List<Scheduler.Decision> decisions = schedule(ticked, now);
        chronicle.scheduled(decisions, anyJoined, entries);
        for (Scheduler.Decision decision : decisions) {
            reasons.answered(decision.workload(), decision.placement());
            if (entries.get(decision.workload()).place(decision.placement())) {
                due.add(decision.workload());
            }
        }
        reasons.update(due, ticked);
        due.forEach(key -> advance(key, now));

        if (ticked) {
            workers.tick(now);
            gpuTime.closeIdleAccountsGoneFrom(shelf);
            publishStatuses(now);
        }
        List<Effect> decided = List.copyOf(effects);
        effects.clear();
        return decided;
    }

    /** For each LocalQueue whose ClusterQueue is known, whether it runs jobs on the hub. Immutable. */
    public Map<ObjectKey, Boolean> hubLocalByQueue() {
        return hubLocalByQueue;
    }

    public MetricsSnapshot census(Instant now) {
        return new MetricsCollector(shelf, catalog, tallies, now).take(workers, scheduler, streaks, gpuTime);
    }

    public Figures figures() {
        return new Figures(
                tallies.pending(),
                tallies.reserving(),
                workers.all().size(),
                workers.all().stream().filter(Worker::isReachable).count());
    }

    public Inspection inspect(Instant now) {
        return new Inspection(
                entries, shelf, catalog, scheduler, entry -> situation(entry, ExpectedNodes.NONE, now), now);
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
                hubPods.apply(change).ifPresent(entries::touchWorkload);
            } else if (change.type().equals(HubTypes.WORKLOAD)) {
                if (change instanceof Change.Deleted) {
                    entries.find(change.key()).flatMap(WorkloadEntry::cluster).ifPresent(workers.orphans()::recheck);
                }
                entries.workloadChanged(change);
            } else {
                shelve(change);
            }
        } catch (InvalidInputException | JacksonException unreadable) {

            effects.add(new Effect.Log(
                    "Ignoring %s %s: %s".formatted(change.type().kind(), change.key(), Text.cause(unreadable))));
        }
    }

    private void shelve(Change change) {
        catalogIsStale |= shelf.apply(change);
        if (!change.type().equals(HubTypes.WORKER_CLUSTER)) {
            return;
        }
        if (change instanceof Change.Stored stored) {
            workers.registered(stored.object());
        } else if (change instanceof Change.Deleted deleted) {
            workers.unregistered(deleted.key().name());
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
        WorkloadEntry entry = entries.touch(write.workload());
        entry.finish(reply, shelf, now).ifPresent(notice -> tell(entry, notice, now));
    }

    private void tell(WorkloadEntry entry, JobEvent notice, Instant now) {
        chronicle.told(notice, entry.workload().get());
        // The hub refuses to create anything in a namespace that is being deleted.
        if (!catalog.isTerminating(notice.object().key().namespace())) {
            effects.add(new Effect.Write(notice.toRequest(now), null));
        }
    }

    private ReconcileInput situation(WorkloadEntry entry, ExpectedNodes forecast, Instant now) {
        HubWorkload workload = entry.workload().get();
        CopyState sighting = workload == null
                        || workload.admission() == null
                        || workload.admission().cluster().isEmpty()
                ? new CopyState.Absent()
                : workers.sighting(workload.admission().cluster(), workload.attempt(), workload.kind());
        HubJob job = entry.job().get();
        WorkloadEntry.Surroundings around = new WorkloadEntry.Surroundings(
                entries.isChild(job),
                workload != null && listedKinds.contains(workload.kind()),
                sighting,
                workers.orphans().earlierRunsOf(job),
                workload == null ? List.of() : hubPods.of(workload.attempt().workloadUid()),
                sighting instanceof CopyState.Reported reported
                        ? reported.report().health()
                        : hubPods.healthOf(workload),
                workload == null
                        ? Map.of()
                        : streaks.avoidedBy(workload.meta().key().namespace()));
        return entry.situation(around, forecast, catalog, now);
    }

    private void advance(ObjectKey key, Instant now) {
        WorkloadEntry entry = entries.get(key);
        ReconcileInput situation = situation(entry, scheduler.expectedNodesOf(key), now);
        HubWorkload workload = situation.workload();
        chronicle.follow(situation);
        tallies.update(key, workload, catalog);
        gpuTime.update(key, workload, now);
        if (workload != null && workload.admission() != null) {
            String cluster = workload.admission().cluster();
            workers.avoidPools(cluster, Evictions.slowPools(situation), now);
            Lifecycle.ending(situation)
                    .ifPresent(end -> streaks.recordEnd(
                            key.namespace(), cluster, workload.attempt(), end.succeeded(), end.ranFor(), now));
        }
        entry.lateNotice().ifPresent(notice -> tell(entry, notice, now));
        Lifecycle.warning(situation)
                .filter(notice -> entry.isNews(notice.what()))
                .ifPresent(notice -> tell(entry, notice, now));
        Step step = nextStep(entry, situation);
        if (step instanceof Step.Order order) {
            // An agent that cannot see the kind would take the pods for all there is.
            workers.find(order.cluster())
                    .filter(worker -> !(situation.copy() instanceof CopyState.OutOfReach))
                    .ifPresent(worker -> {
                        if (worker.session != null && entry.isNews(order.message(), worker.inventory)) {
                            effects.add(new Effect.Send(worker.session.id(), order.message()));
                        }
                    });
            step = order.meanwhile();
        }
        entry.begin(step, now, () -> reasons.mayWrite(key))
                .ifPresent(request -> effects.add(new Effect.Write(request, key)));
        alarms.set(
                key,
                Stream.concat(entry.alarm(situation.copy(), now).stream(), Lifecycle.alarm(situation).stream())
                        .min(Comparator.naturalOrder()));
        entries.tidy(key);
    }

    /** A CRD need not check what it stores, and one malformed job must not stop all the others. */
    private Step nextStep(WorkloadEntry entry, ReconcileInput situation) {
        try {
            return entry.inViewOfFailures(Lifecycle.next(situation), situation);
        } catch (InvalidInputException | JacksonException malformed) {
            Problem why = new Problem(
                    "Unreadable",
                    "Fairlead cannot go on with this job: %s. Delete it, and create it mended."
                            .formatted(Text.cause(malformed)));
            if (situation.job() != null && entry.isNews(why)) {
                tell(entry, new JobEvent(situation.job(), true, why), situation.now());
            }
            return Step.REST;
        }
    }

    private void publishStatuses(Instant now) {
        List<DesiredStatus> wanted = new ArrayList<>(new QueueStatuses(shelf, catalog, tallies, now).all());
        FleetStatuses fleet = new FleetStatuses(shelf, catalog, workers, scheduler, entries, streaks, now);
        wanted.addAll(fleet.all());
        List<Request> others = new ArrayList<>(fleet.missingWorkerClusters());
        others.addAll(workers.orphans().writes());
        write(statusWriter.due(wanted, others, now));
    }

    private void write(List<Request> requests) {
        requests.forEach(request -> effects.add(new Effect.Write(request, null)));
    }
}
