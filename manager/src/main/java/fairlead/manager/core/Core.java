package fairlead.manager.core;

import fairlead.api.InvalidInputException;
import fairlead.api.Text;
import fairlead.api.kinds.JobKind;
import fairlead.api.kinds.integrations.JobKinds;
import fairlead.api.kinds.pods.PodKind;
import fairlead.api.kube.Change;
import fairlead.api.kube.Events;
import fairlead.api.kube.HubTypes;
import fairlead.api.kube.Meta;
import fairlead.api.kube.ObjectKey;
import fairlead.api.kube.Reply;
import fairlead.api.kube.Request;
import fairlead.api.kube.ResourceType;
import fairlead.manager.core.effects.Effect;
import fairlead.manager.core.explain.Inspection;
import fairlead.manager.core.explain.ReasonUpdates;
import fairlead.manager.core.ledger.Ledger;
import fairlead.manager.core.ledger.LedgerView;
import fairlead.manager.core.status.AutomatedQuotas;
import fairlead.manager.core.status.DesiredStatus;
import fairlead.manager.core.status.FleetStatuses;
import fairlead.manager.core.status.InUseFinalizers;
import fairlead.manager.core.status.MetricsSnapshot;
import fairlead.manager.core.status.QueueStatuses;
import fairlead.manager.core.status.StatusPace;
import fairlead.manager.core.status.StatusWriteLimiter;
import fairlead.manager.core.status.WorkloadCounts;
import fairlead.manager.core.workers.ClusterCircuitBreaker;
import fairlead.manager.core.workers.FollowedObjects;
import fairlead.manager.core.workers.HubIdentity;
import fairlead.manager.core.workers.OpenReviews;
import fairlead.manager.core.workers.Probe;
import fairlead.manager.core.workers.Worker;
import fairlead.manager.core.workers.WorkerLossDetector;
import fairlead.manager.core.workers.WorkerRegistry;
import fairlead.manager.core.workloads.HubNodes;
import fairlead.manager.core.workloads.PostponedSteps;
import fairlead.manager.core.workloads.WorkloadCache;
import fairlead.manager.core.workloads.WorkloadReconciler;
import fairlead.manager.lifecycle.model.HubWorkload;
import fairlead.manager.limits.Thresholds;
import fairlead.manager.limits.Timeouts;
import fairlead.manager.queues.ObjectCache;
import fairlead.manager.queues.QueueingPolicy;
import fairlead.manager.scheduler.Scheduler;
import fairlead.manager.scheduler.queue.PastUsage;
import fairlead.manager.scheduler.workload.Claim;
import fairlead.manager.scheduler.workload.GrowthKeys;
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
 * The manager, without its I/O. It starts empty and is rebuilt from the hub's objects and, once it leads, the agents'
 * inventories. The simulation runs this very class. Not thread-safe.
 */
public final class Core {
    /** Counts for the metrics. */
    public record Figures(long waiting, long admitted, long workers, long workersInReach) {}

    private enum Role {
        LISTING,
        STANDBY,
        LEADER
    }

    private final ObjectCache objects = new ObjectCache();
    private final Scheduler scheduler;
    private final WorkloadCache workloads;
    private final WorkloadReconciler reconciler;
    private final StatusWriteLimiter statusWriter = new StatusWriteLimiter();
    private final StatusPace statusPace = new StatusPace();
    private final InUseFinalizers finalizers;
    private final WorkerRegistry workers;
    private final ClusterCircuitBreaker breaker;
    private final OpenReviews reviews;
    private final FollowedObjects followed;
    private final Ledger ledger;
    private final HubNodes hubNodes;
    private final CatalogUpdater queues;
    private final List<Effect> effects = new ArrayList<>();
    private final WorkloadCounts counts = new WorkloadCounts();
    private final QueueStatuses queueStatuses = new QueueStatuses(objects, counts);
    private final AutomatedQuotas quotas = new AutomatedQuotas(objects);
    private final ReasonUpdates reasons;
    private final Computations computations;
    private final PostponedSteps postponed;

    private JobKinds kinds;
    private Role role = Role.LISTING;
    private Instant nextTick = Instant.MIN;
    private boolean isBehind;

    public Core(JobKinds kinds, QueueingPolicy policy, HubIdentity identity) {
        this.scheduler = new Scheduler(policy.rules());
        this.workloads = new WorkloadCache(kinds);
        this.reasons = new ReasonUpdates(scheduler, workloads);
        this.breaker = new ClusterCircuitBreaker(workloads::revisitNamespace);
        this.kinds = kinds;

        this.workers = new WorkerRegistry(
                identity, new WorkerLossDetector(policy.workerLostTimeout()), scheduler, workloads, effects::add);
        this.queues = new CatalogUpdater(objects, policy, scheduler, workloads, workers);
        this.reviews = new OpenReviews(workers, scheduler, workloads::revisit, effects::add);
        this.ledger = new Ledger(identity.namespace(), workloads::revisit, effects::add);
        this.followed = new FollowedObjects(workers, workloads::revisit, effects::add);
        this.hubNodes = new HubNodes(scheduler, workloads, effects::add);
        this.reconciler =
                new WorkloadReconciler(workloads, workers, breaker, reviews, followed, ledger, hubNodes, effects::add);
        this.computations = new Computations(scheduler, reasons, reconciler, effects::add);
        this.postponed = new PostponedSteps(workloads, reconciler);
        this.finalizers = new InUseFinalizers(objects, workloads, workers.orphans());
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
        if (!(event instanceof Event.Asked || event instanceof Event.Computed)) {
            statusPace.eventCame(now);
        }
        if (event instanceof Event.Observed observed) {
            observe(observed.change(), kinds.of(observed.change().type()).filter(kind -> !(kind instanceof PodKind)));
        } else if (event instanceof Event.QueuedPod pod) {
            observe(pod.change(), Optional.of(PodKind.POD));
        } else if (event instanceof Event.FailedHubPod pod) {
            reconciler.podFailed(pod.change());
        } else if (event instanceof Event.Synced) {
            role = Role.STANDBY;
        } else if (event instanceof Event.Leads leads) {
            lead(leads.epoch(), now);
        } else if (event instanceof Event.Kinds changed) {
            kinds = changed.known();
            workloads.setKinds(kinds, changed.listed());
            workers.setCustomKinds(kinds.custom());
            queues.kindsChanged();
        } else if (event instanceof Event.HubNodesChanged changed) {
            hubNodes.reported(changed.report());
        } else if (event instanceof Event.Replied replied) {
            replied(replied.write(), replied.reply(), now);
        } else if (event instanceof Event.Computed result) {
            computations.returned(result);
        } else if (event instanceof Event.Greeted greeted) {
            workers.greeted(greeted.cluster(), new Worker.Session(greeted.session(), greeted.link(), greeted.hello()));
        } else if (event instanceof Event.Heard heard) {
            workers.heard(heard.session(), heard.message(), now);
            workers.ofSession(heard.session()).ifPresent(worker -> {
                reviews.heard(worker, heard.message());
                followed.heard(worker, heard.message());
                queues.heard(worker, heard.message());
            });
        } else if (event instanceof Event.Followable changed) {
            followed.changed(changed.object(), changed.follows());
        } else if (event instanceof Event.FollowablesListed listed) {
            followed.listed(listed.namespace());
        } else if (event instanceof Event.ReviewsWanted wanted) {
            reviews.askForUser(
                    wanted.ticket(), wanted.what().review(), wanted.what().clusters(), now);
        } else if (event instanceof Event.Closed closed) {
            workers.closed(closed.session(), closed.why());
        } else if (event instanceof Event.TurnedAway turnedAway) {
            workers.tokenRejected(turnedAway.cluster());
        } else if (event instanceof Event.Probed probed) {
            workers.probed(probed.cluster(), probed.probe(), new Probe.Result(probed.passed(), probed.detail()));
        }
    }

    /** One turn: what to do now. A turn is due after each batch of events, at each tick, and while work is left. */
    public List<Effect> decide(Instant now) {
        if (role != Role.LEADER) {
            return role == Role.STANDBY ? standBy(now) : List.of();
        }
        // 1. Let time pass, and take in what has changed about the queues.
        boolean ticked = passTime(now);
        refreshQueues(ticked, now);
        // 2. Tell the scheduler what the workloads that are due claim now.
        Set<ObjectKey> due = updateClaims(now);
        // 3. Commit what was planned, and have the next cycle planned. Neither happens on a partial view of the claims.
        if (!isBehind) {
            computations.commit(now).forEach(claim -> due.add(GrowthKeys.workloadOf(claim)));
            computations.start();
        }
        // 4. Take each workload's next step.
        due.forEach(key -> reconcile(key, now));
        // 5. Look after the workers, and publish statuses and the ledger.
        if (ticked) {
            workers.tick(now);
            effects.addAll(queues.wantNamespaces());
            counts.gpuTime.closeIdleAccountsGoneFrom(objects);
        }
        reviews.answerUsers(now);
        ledger.write(!isBehind, now);
        if (!isBehind && statusPace.takeDue(now)) {
            publishStatuses(now);
        }
        return takeEffects();
    }

    /** Whether the core has taken in every workload, so that it could lead at once. */
    public boolean isWarm() {
        return role != Role.LISTING && !isBehind;
    }

    /** Whether the last turn has left workloads due, so that nothing can be scheduled. */
    public boolean isBehind() {
        return isBehind;
    }

    /** Whether another turn is needed even if no event comes. */
    public boolean hasWorkLeft() {
        return isBehind || workloads.anyOutdated();
    }

    /** For each LocalQueue whose ClusterQueue is known, whether it runs jobs on the hub. Immutable. */
    public Map<ObjectKey, Boolean> hubLocalByQueue() {
        return queues.hubLocalByQueue();
    }

    public MetricsSnapshot metricsSnapshot(Instant now) {
        return MetricsSnapshot.take(objects, queues.catalog(), counts, workers, scheduler, breaker, now);
    }

    public Figures figures() {
        return new Figures(
                counts.pending(),
                counts.reserving(),
                workers.all().size(),
                workers.all().stream().filter(Worker::isReachable).count());
    }

    public Inspection inspect(Instant now) {
        return new Inspection(workloads, objects, queues.catalog(), scheduler.snapshot(), reconciler, ledger, now);
    }

    public LedgerView ledger(Instant now) {
        return ledger.view(now);
    }

    /** A standby's turn keeps the queues, claims and counts up to date. It plans nothing, and its only effects are logs. */
    private List<Effect> standBy(Instant now) {
        passTime(now);
        queues.refresh(kinds);
        workers.orphans().reconcile(queues.catalog());
        for (ObjectKey key : updateClaims(now)) {
            counts.update(key, workloads.get(key).workload(), queues.catalog(), now);
            postponed.note(key, queues.catalog(), now);
        }
        return takeEffects();
    }

    private void lead(long epoch, Instant now) {
        role = Role.LEADER;
        nextTick = Instant.MIN;
        workers.lead(epoch);
        queues.readPastUsageAnew();
        counts.gpuTime.restart(now);
        postponed.release();
    }

    private List<Effect> takeEffects() {
        List<Effect> decided = List.copyOf(effects);
        effects.clear();
        return decided;
    }

    /** Returns whether this turn is a tick. */
    private boolean passTime(Instant now) {
        scheduler.setTime(now);
        if (now.isBefore(nextTick)) {
            return false;
        }
        nextTick = now.plus(Timeouts.CORE_TICK);
        statusPace.tick(now);
        workloads.wake(now);
        breaker.tick(now);
        reasons.tick();
        reviews.tick(now);
        return true;
    }

    private void refreshQueues(boolean ticked, Instant now) {
        // A new queue gets its finalizer at once, ahead of its first admission.
        if (queues.refresh(kinds) || ticked) {
            hubNodes.refresh(now);
            write(statusWriter.begin(finalizers.reconcile(event -> write(List.of(event)), now), now));
        }
        workers.orphans().reconcile(queues.catalog());
    }

    /** Returns the workloads whose claims it has looked at. */
    private Set<ObjectKey> updateClaims(Instant now) {
        // A plan that rests on an outdated claim must not be committed unchecked.
        computations.plannedFor().forEach(workloads::revisitIfOutdated);
        Set<ObjectKey> due = new LinkedHashSet<>(workloads.takeDue(Thresholds.MAX_WORKLOADS_PER_TURN));
        isBehind = workloads.anyDue();
        due.addAll(reasons.takeReleased());
        due.forEach(key -> reconciler.updateClaims(key, queues.catalog(), now, this::setClaim));
        return due;
    }

    private void setClaim(ObjectKey key, Claim claim) {
        if (scheduler.setClaim(key, claim)) {
            computations.claimChanged(key, claim);
        } else {
            reasons.revisited(key);
        }
    }

    private void observe(Change change, Optional<JobKind> kind) {
        try {
            if (kind.isPresent()) {
                workloads.jobChanged(kind.get(), change, objects);
            } else if (ledger.owns(change.type(), change.key())) {
                ledger.observe(change);
            } else if (change.type().equals(HubIdentity.TYPE)) {
                workers.identityChanged(change);
            } else if (change.type().equals(ResourceType.POD)) {
                reconciler.podChanged(change);
            } else if (change.type().equals(HubTypes.WORKLOAD)) {
                workloads.workloadChanged(change);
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
        if (ledger.replied(write.request(), reply, now)
                || reconciler.gateLifted(write.request(), reply, now)
                || hubNodes.replied(write.request(), reply)) {
            return;
        }
        if (write.workload() == null) {
            Request request = write.request();
            statusWriter
                    .replied(request, reply, now)
                    .flatMap(why -> objects.get(request.type(), request.key())
                            .map(object -> Events.warning(request.type(), Meta.of(object), why, now)))
                    .ifPresent(event -> write(List.of(event)));
            return;
        }
        reasons.replied(write.workload());
        reconciler.replied(write.workload(), reply, objects, queues.catalog(), now);
    }

    private void reconcile(ObjectKey key, Instant now) {
        HubWorkload workload = workloads.get(key).workload();
        counts.update(key, workload, queues.catalog(), now);
        reconciler.reconcile(key, scheduler.expectedNodesOf(key), () -> reasons.mayWrite(key), queues.catalog(), now);
    }

    private void publishStatuses(Instant now) {
        PastUsage pastUsage = scheduler.snapshot().pastUsage().sampled(counts::usedBy, now);
        scheduler.setPastUsage(pastUsage);
        List<DesiredStatus> wanted = new ArrayList<>(queueStatuses.rebuild(queues.catalog(), pastUsage, now));
        FleetStatuses fleet = new FleetStatuses(objects, queues.catalog(), workers, scheduler, workloads, breaker, now);
        wanted.addAll(fleet.all());
        List<Request> others = new ArrayList<>(fleet.missingWorkerClusters());
        others.addAll(workers.orphans().writes());
        others.addAll(fleet.missingNameLabels());
        others.addAll(quotas.due(queues.catalog(), scheduler.snapshot(), workers, now));
        write(statusWriter.due(wanted, others, now));
    }

    private void write(List<Request> requests) {
        requests.forEach(request -> effects.add(new Effect.Write(request, null)));
    }
}
